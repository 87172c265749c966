package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitGarbage makes the collector more eager as the heap grows. By default it lets the heap double,
// which for an image of a million entries is hundreds of megabytes of garbage. GOGC overrules it.
func limitGarbage() {
	if os.Getenv("GOGC") == "" {
		retune(struct{}{})
	}
}

// retune runs again after each collection, which frees the object that it is attached to.
func retune(struct{}) {
	const garbageBytes, leastPercent = 64 << 20, 25
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(leastPercent, int(100*garbageBytes/max(live[0].Value.Uint64(), garbageBytes))))
	runtime.AddCleanup(new([64]byte), retune, struct{}{})
}
