package cache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c := New(t.TempDir(), MaxBytes)
	c.Put("other", []byte("other value"))
	other, err := os.ReadFile(c.path("other"))
	must(t, err)
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":       func([]byte) []byte { return nil },
		"cut":           func(data []byte) []byte { return data[:len(data)-1] },
		"changed":       func(data []byte) []byte { return bytes.Replace(data, []byte("value"), []byte("VALUE"), 1) },
		"another key's": func([]byte) []byte { return other },
	} {
		c.Put("key", []byte("value"))
		if got, _ := c.Get("key"); string(got) != "value" {
			t.Fatalf("got %q before any damage", got)
		}
		data, err := os.ReadFile(c.path("key"))
		must(t, err)
		must(t, os.WriteFile(c.path("key"), damage(data), 0o600))
		if got, found := c.Get("key"); found {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	c := New(filepath.Join(t.TempDir(), "new"), MaxBytes)
	c.Put("key", []byte("value"))
	for _, name := range []string{filepath.Dir(c.dir), c.dir, c.path("key")} {
		if info, err := os.Stat(name); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s is open to others: %v, %v", name, info, err)
		}
	}
	must(t, os.Chmod(c.path("key"), 0o666))
	if _, found := c.Get("key"); found {
		t.Error("a file that others can write was trusted")
	}
}

func TestUnusableDirectoryHoldsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	for _, c := range []*Cache{New(file, MaxBytes), New("", MaxBytes)} {
		c.Put("key", []byte("value"))
		if _, found := c.Get("key"); found {
			t.Error("found a value")
		}
	}
}

func TestBoundedWithTheLeastRecentlyUsedGoingFirst(t *testing.T) {
	const bound = 200 << 10
	c := New(t.TempDir(), bound)
	c.Put("used", []byte("value"))
	abandoned := filepath.Join(c.dir, tempPrefix+"1")
	must(t, os.WriteFile(abandoned, nil, 0o600))
	past := time.Now().Add(-48 * time.Hour)
	must(t, os.Chtimes(abandoned, past.Add(40*time.Hour), past.Add(40*time.Hour)))
	must(t, os.Chtimes(c.path("used"), past, past))
	c.Get("used")
	for i := range 60 {
		c.Put(fmt.Sprint(i), make([]byte, 10_000))
		when := past.Add(time.Duration(i+1) * time.Minute)
		_ = os.Chtimes(c.path(fmt.Sprint(i)), when, when)
	}
	for key, want := range map[string]bool{"used": true, "59": true, "0": false} {
		if _, found := c.Get(key); found != want {
			t.Errorf("key %s: found is %v", key, found)
		}
	}
	if _, err := os.Stat(abandoned); err == nil {
		t.Error("a half-written file stayed")
	}
	if size, err := Clean(filepath.Dir(c.dir)); err != nil || size > bound || size < bound/2 {
		t.Errorf("the cache held %d bytes, %v", size, err)
	}
}

func TestCleanSparesOtherFiles(t *testing.T) {
	dir := t.TempDir()
	c := New(dir, MaxBytes)
	c.Put("key", []byte("value"))
	others := []string{filepath.Join(dir, "notes"), filepath.Join(c.dir, "notes")}
	for _, name := range others {
		must(t, os.WriteFile(name, nil, 0o600))
	}
	_, err := Clean(dir)
	must(t, err)
	if _, found := c.Get("key"); found {
		t.Error("a value stayed")
	}
	for _, name := range others {
		_, err := os.Stat(name)
		must(t, err)
	}
	if freed, err := Clean(filepath.Join(dir, "missing")); freed != 0 || err != nil {
		t.Errorf("cleaning nothing gave %d, %v", freed, err)
	}
}

func TestSharedWithoutALock(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for writer := range 6 {
		group.Go(func() {
			c := New(dir, MaxBytes)
			for range 30 {
				c.Put("key", bytes.Repeat([]byte{byte(writer)}, 50_000))
				if got, found := c.Get("key"); found && bytes.Count(got, got[:1]) != 50_000 {
					t.Error("read a mixture of two values")
				}
				if writer == 0 {
					_, _ = Clean(dir)
				}
			}
		})
	}
	group.Wait()
}
