package shell

import (
	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func (sh *shell) fileTest(test byte, name string) status {
	entry, exists := sh.Stat(name)
	if test == 'L' || test == 'h' {
		entry, exists = sh.Lstat(name)
	}
	switch exists {
	case text.No:
		sh.LastAbsent = sh.Resolve(name)
		sh.Absent[sh.LastAbsent] = true
		return sh.Missing(name)
	case text.Maybe:
		if sh.IsNowhere(name) {
			return failure
		}
		return undecided
	}
	probe := func(op startup.Op) status {
		return sh.Probe(startup.Need{Op: op, Path: name, Dir: entry.Type == rootfs.Dir})
	}
	// To create what exists takes nothing but the way there.
	if reached := probe(startup.Create); reached.OK == text.No {
		return reached
	}
	kinds := map[byte]rootfs.Type{'f': rootfs.File, 'd': rootfs.Dir, 'L': rootfs.Symlink, 'h': rootfs.Symlink,
		'c': rootfs.CharDevice, 'b': rootfs.BlockDevice, 'p': rootfs.FIFO}
	bits := map[byte]uint32{'u': rootfs.Setuid, 'g': rootfs.Setgid, 'k': rootfs.Sticky}
	switch kind, isKind := kinds[test]; {
	case isKind:
		return status{OK: text.Is(entry.Type == kind)}
	case bits[test] != 0:
		return status{OK: text.Is(entry.Mode&bits[test] != 0)}
	}
	switch test {
	case 'e', 'a':
		return success
	case 's':
		return status{OK: sh.hasContent(name, entry)}
	case 'r':
		return probe(startup.Read)
	case 'w':
		return probe(startup.Write)
	case 'O':
		return sh.Probe(startup.Need{Op: startup.Own, Path: name, Why: refusesUnlessOwner})
	case 'x':
		if entry.Type == rootfs.Dir {
			return probe(startup.Search)
		}
		if entry.Mode&0o111 == 0 || sh.Run.Can(sh.Abs(name), rootfs.Execute) {
			return status{OK: text.Is(entry.Mode&0o111 != 0)}
		}
		return probe(startup.Execute)
	case 'S':
		return failure
	}
	return undecided
}

func (sh *shell) hasContent(name string, entry *rootfs.Entry) text.Truth {
	if entry.Type == rootfs.File && entry.Size <= int64(len(unknown)) {
		return text.Empty(sh.Content(name)).Not()
	}
	return text.Is(entry.Type <= rootfs.Dir)
}
