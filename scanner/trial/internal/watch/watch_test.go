package watch

import (
	"archive/tar"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/trial/internal/agent"
	"github.com/uidready/uidready/scanner/trial/internal/sandbox"
)

func TestClassify(t *testing.T) {
	tree, _ := rootfs.Merge([][]rootfs.Entry{{
		{Name: "etc", Type: rootfs.Dir}, {Name: "run", Type: rootfs.Dir}, {Name: "spool", Type: rootfs.Dir},
		{Name: "data", Type: rootfs.Dir}, {Name: "data/db"}, {Name: "www", Type: rootfs.Dir}, {Name: "www/page"}, {Name: "old"},
	}}, rootfs.ContainersStorage)
	var changes []sandbox.Change
	for _, line := range []string{
		"C/etc", "A/etc/mtab", "C/run", "A/run/.containerenv", "A/run/app", "A/run/app/x", "A/run/app/x/pid",
		"C/spool", "C/data", "C/data/db", "C/www", "C/www/page", "D/old", "A/proc",
	} {
		changes = append(changes, sandbox.Change{Kind: line[0], Path: line[1:]})
	}
	describe := func(name string) *tar.Header {
		if rootfs.Within(name, "/www") {
			return &tar.Header{ModTime: time.Unix(0, 0), Uid: 5}
		}
		return &tar.Header{ModTime: time.Unix(1000, 0), Mode: 0o755}
	}
	want := []Write{
		{Path: "/data/db", Action: Changed},
		{Path: "/old", Action: Removed},
		{Path: "/run/app", Action: Made, Dir: true, Inside: []string{"/run/app/x", "/run/app/x/pid"}},
		{Path: "/spool", Action: Changed, Dir: true},
		{Path: "/www/page", Action: Touched},
		{Path: "/data", Action: Changed, Dir: true}, // a journal came and went
	}
	if got := classify(tree, changes, describe, describe); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// moment is what a container does from a second on.
type moment struct {
	from   int
	busy   bool
	listen string
	runs   []string
}

// settlesAt plays a container's life and returns the second in which done first holds.
func settlesAt(exposed []string, life []moment, done func(*activity) bool) int {
	a := &activity{exposed: exposed}
	var ticks uint64
	for now := sampleInterval; now < 100*time.Second; now += sampleInterval {
		var current moment
		for _, m := range life {
			if now >= time.Duration(m.from)*time.Second {
				current = m
			}
		}
		if current.busy {
			ticks += 2 // a tenth of a core
		}
		sample := agent.Sample{Processes: []agent.Process{{Name: "app", Ticks: ticks, Args: current.runs}}}
		if current.listen != "" {
			sample.Listeners = []agent.Listener{{Network: "tcp", Address: netip.MustParseAddrPort(current.listen)}}
		}
		if a.observe(now, sample, 0); done(a) {
			return int(now.Seconds())
		}
	}
	return -1
}

func TestSettling(t *testing.T) {
	const public = "0.0.0.0:8080"
	exposed := []string{"8080/tcp"}
	first := func(a *activity) bool { return a.settled(false, 90*time.Second) }
	like := func(a *activity) bool {
		return a.settledLike(&Record{Took: 3 * time.Second, Sockets: []Socket{{Network: "tcp", Port: 8080, Public: true}}})
	}
	for name, c := range map[string]struct {
		exposed []string
		life    []moment
		done    func(*activity) bool
		want    int
	}{
		"a quick server":                 {exposed, []moment{{from: 1, listen: public}}, first, 1},
		"an EXPOSE that is left over":    {[]string{"80/tcp"}, []moment{{from: 1, listen: public}}, first, 3},
		"a slow starter":                 {exposed, []moment{{busy: true}, {from: 50, listen: public}}, first, 50},
		"listens, then deploys":          {exposed, []moment{{busy: true, listen: public}, {from: 7, listen: public}}, first, 7},
		"never idle":                     {exposed, []moment{{busy: true, listen: public}}, first, 10},
		"sets itself up on the loopback": {exposed, []moment{{listen: "127.0.0.1:8080"}, {from: 4}, {from: 6, listen: public}}, first, 6},
		"a worker":                       {nil, []moment{{busy: true}, {from: 2}}, first, 11},
		"sleeps before it starts":        {nil, []moment{{runs: []string{"sleep", "15"}}, {from: 15, listen: public}}, first, 16},
		"slower than its baseline":       {exposed, []moment{{busy: true}, {from: 40, listen: public}}, like, 40},
		"stalls before its port":         {exposed, []moment{{busy: true}, {from: 2}}, like, 5},
	} {
		if got := settlesAt(c.exposed, c.life, c.done); got != c.want {
			t.Errorf("%s: settled in second %d, want %d", name, got, c.want)
		}
	}
}

func TestMissing(t *testing.T) {
	tcp := func(ports ...int) (sockets []Socket) {
		for _, port := range ports {
			sockets = append(sockets, Socket{Network: "tcp", Port: port, Public: true})
		}
		return sockets
	}
	unix := []Socket{{Network: "unix", Path: "/run/a.sock"}}
	for name, c := range map[string]struct {
		want, got []Socket
		missing   string
	}{
		"one of two":                 {tcp(80, 8080), tcp(8080), "80"},
		"a port chosen by UID":       {tcp(80), tcp(8080), ""},
		"a socket beside a port":     {append(tcp(5432), unix...), tcp(5432), ""},
		"the only socket":            {unix, nil, "/run/a.sock"},
		"a socket in a port's place": {tcp(5432), unix, "5432"},
	} {
		if got := List(Missing(c.want, c.got)); got != c.missing {
			t.Errorf("%s: missing %q, want %q", name, got, c.missing)
		}
	}
}

func TestProcessNames(t *testing.T) {
	got := processNames([]agent.Process{
		{Name: "su"}, {Name: "sleep"}, {Name: "nginx"}, {Name: "nginx"},
		{Name: "sh", Args: []string{"sh", "-c", "x"}}, {Name: "python3", Args: []string{"python3", "/app/worker.py"}},
	})
	if want := []string{"nginx", "worker.py"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
