package layers_test

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/uidready/uidready/testimages"
)

// TestKilledWrite runs itself again as the process to kill.
func TestKilledWrite(t *testing.T) {
	if source, destination, isChild := strings.Cut(os.Getenv("KILLED_WRITE"), "\n"); isChild {
		write(t, openOne(t, source, ""), destination)
		return
	}
	upstream := testimages.Registry(t)
	lastLayer := openOne(t, sampleImage(false).Push(t, upstream+"/app:1"), "").Images[0].Layers[1].Digest
	reached := make(chan struct{})
	host := intercept(t, upstream, func(_ http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, lastLayer) {
			return false
		}
		reached <- struct{}{}
		<-r.Context().Done()
		return true
	})
	dir := t.TempDir()
	if file, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o600); err != nil || file.Close() != nil {
		t.Skip("this file system has no unnamed files, so a killed write leaves hidden ones")
	}
	destinations := occupiedDestinations(t, dir)
	before := contentsOf(t, dir)
	for _, destination := range destinations {
		child := exec.Command(os.Args[0], "-test.run=^TestKilledWrite$")
		child.Env = append(os.Environ(), "KILLED_WRITE="+host+"/app:1\n"+destination)
		check(t, child.Start())
		exited := make(chan error)
		go func() { exited <- child.Wait() }()
		select {
		case err := <-exited:
			t.Fatalf("the writer ended by itself: %v", err)
		case <-reached:
		}
		check(t, child.Process.Kill())
		<-exited
		if after := contentsOf(t, dir); after != before {
			t.Fatalf("%s, before:\n%safter:\n%s", destination, before, after)
		}
	}
}

// TestWriteThatRunsOutOfRoom runs itself again, as the limit on file size binds a whole process.
func TestWriteThatRunsOutOfRoom(t *testing.T) {
	if source, destination, isChild := strings.Cut(os.Getenv("CRAMPED_WRITE"), "\n"); isChild {
		var old syscall.Rlimit
		check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200, Max: old.Max}))
		_, err := newClient().Write(t.Context(), openOne(t, source, ""), destination)
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
		checkSays(t, err, "file too large")
		return
	}
	dir := t.TempDir()
	destinations := occupiedDestinations(t, dir)
	before := contentsOf(t, dir)
	for _, destination := range destinations {
		child := exec.Command(os.Args[0], "-test.run=^TestWriteThatRunsOutOfRoom$")
		child.Env = append(os.Environ(), "CRAMPED_WRITE="+sampleImage(false).Layout(t)+"\n"+destination)
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%s: %s", destination, output)
		}
	}
	if after := contentsOf(t, dir); after != before {
		t.Errorf("before:\n%safter:\n%s", before, after)
	}
}

func TestArchiveThroughAPipe(t *testing.T) {
	pipe := t.TempDir() + "/pipe"
	check(t, syscall.Mkfifo(pipe, 0o600))
	t.Setenv("TMPDIR", t.TempDir())
	src := openOne(t, sampleImage(true).Layout(t), "")
	written := make(chan error)
	go func() {
		_, err := newClient().Write(t.Context(), src, "docker-archive:"+pipe)
		written <- err
	}()
	piped := openOne(t, "docker-archive:"+pipe, "")
	check(t, <-written)
	checkHolds(t, piped.Images[0], "/app", "/conf")
	check(t, piped.Close())
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
