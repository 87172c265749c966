// Command release packs the binaries that the Makefile built: as archives, or as our container image.
//
//	release archive DIR OUT.tar.gz|OUT.zip
//	release checksums OUT FILE...
//	release image BINARY ARCH NAME OUT.tar
//
// It is Go, not tar and zip, so that a release needs nothing else installed and has the same bytes everywhere.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 3 && args[0] == "archive":
		return writeArchive(args[1], args[2])
	case len(args) > 2 && args[0] == "checksums":
		return writeChecksums(args[1], args[2:])
	case len(args) == 5 && args[0] == "image":
		return writeImage(args[1], args[2], args[3], args[4])
	}
	return errors.New(`run "make dist" or "make image"`)
}

// writeChecksums writes what sha256sum --check reads.
func writeChecksums(out string, files []string) error {
	var sums []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), filepath.Base(file))
	}
	return os.WriteFile(out, sums, 0o644)
}
