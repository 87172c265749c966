package needs

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func keep(name string, mode uint32, content string) []byte {
	return Keeper{}.Keep(&rootfs.Entry{Name: name, Mode: mode, Size: int64(len(content))}, strings.NewReader(content))
}

func TestKeepsWhatAStartReads(t *testing.T) {
	const text = "#!/bin/sh\nexec app\n"
	for name, mode := range map[string]uint32{
		"usr/local/bin/start": 0o755, "./opt/app/lib/env.sh": 0o644, "etc/default/app": 0o644, "usr/src/app/server.js": 0o644,
		"opt/app/conf/server.xml": 0o640, "lib/systemd/system/app.service": 0o644,
	} {
		if got := keep(name, mode, text); string(got) != text {
			t.Errorf("%s: kept %q", name, got)
		}
	}
	if got := keep("app/node_modules/a/index.js", 0o644, text); got != nil {
		t.Errorf("kept a library: %q", got)
	}
}

func TestCachesNoSecret(t *testing.T) {
	for name, content := range map[string]string{
		"etc/shadow": "root:hunter2:1:", "etc/app/server.key": "a hunter2", "root/.ssh/id_rsa": "a hunter2", "etc/app/api-token": "hunter2",
		"etc/app/license": "hunter2hunter2hunter2\n", "etc/app.conf": "password = hunter2", "app/.env": "DB_URL=mysql://a:hunter2@db/",
		"etc/passwd": "root:$6$salt$hunter2hunter2hunter2:0:0::/:", "run/secrets/db": "hunter2", "etc/app/db": "hunter2\n",
	} {
		entry := &rootfs.Entry{Name: name, Mode: 0o644, Size: int64(len(content))}
		for _, got := range [][]byte{keep(name, 0o644, content), Keeper{}.Distill(entry, strings.NewReader(content))} {
			if bytes.Contains(Keeper{}.Mask(entry, got), []byte("hunter2")) {
				t.Errorf("%s: kept %q", name, got)
			}
		}
	}
}

func TestCachesNoSecretXattr(t *testing.T) {
	for xattr, want := range map[[2]string]bool{
		{"user.api_token", "hunter2"}: false, {"user.xdg.origin.url", "https://ci:hunter2@example.com/a"}: false,
		{"user.origin", "https://example.com/a"}: true, {rootfs.CapabilityXattr, "\x01\x00\x00\x02"}: true,
	} {
		if got := (Keeper{}).MayCache(&rootfs.Entry{Xattrs: map[string]string{xattr[0]: xattr[1]}}); got != want {
			t.Errorf("%q: got %v", xattr, got)
		}
	}
}

// dynamicELF has its loader's name far behind its headers, as patchelf leaves it.
func dynamicELF(t testing.TB) []byte {
	var file bytes.Buffer
	header := elf.Header64{Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Phoff: 64, Phentsize: 56, Phnum: 2}
	programs := []elf.Prog64{{Type: uint32(elf.PT_LOAD)}, {Type: uint32(elf.PT_INTERP), Off: 9000, Filesz: 11}}
	if binary.Write(&file, binary.LittleEndian, header) != nil || binary.Write(&file, binary.LittleEndian, programs) != nil {
		t.Fatal("cannot encode the headers")
	}
	file.Write(make([]byte, 9000-file.Len()))
	file.WriteString("/lib/ld.so\x00")
	return file.Bytes()
}

func TestKeepsTheLoaderOfABinary(t *testing.T) {
	if loader, isELF := startup.ELFInterpreter(keep("usr/bin/app", 0o755, string(dynamicELF(t)))); !isELF || loader != "/lib/ld.so" {
		t.Errorf("got loader %q, ELF %v", loader, isELF)
	}
}

func FuzzDistill(f *testing.F) {
	f.Add(dynamicELF(f)[:200])
	f.Add([]byte("#!/bin/sh\nTOKEN=a\n\x00"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if (Keeper{}).Distill(&rootfs.Entry{Name: "bin/a", Size: int64(len(content))}, bytes.NewReader(content)) == nil {
			t.Error("Distill must not return nil")
		}
	})
}
