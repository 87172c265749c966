package platform

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
)

// capabilityNames are in the kernel's order.
var capabilityNames = strings.Fields(`CHOWN DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID KILL SETGID SETUID SETPCAP
	LINUX_IMMUTABLE NET_BIND_SERVICE NET_BROADCAST NET_ADMIN NET_RAW IPC_LOCK IPC_OWNER SYS_MODULE SYS_RAWIO SYS_CHROOT
	SYS_PTRACE SYS_PACCT SYS_ADMIN SYS_BOOT SYS_NICE SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG MKNOD LEASE AUDIT_WRITE
	AUDIT_CONTROL SETFCAP MAC_OVERRIDE MAC_ADMIN SYSLOG WAKE_ALARM BLOCK_SUSPEND AUDIT_READ PERFMON BPF CHECKPOINT_RESTORE`)

// FileCapabilities is a decoded security.capability attribute.
type FileCapabilities struct {
	Permitted []string
	// Effective makes execve fail unless every permitted capability can be granted.
	Effective bool
}

// CapabilitiesOf decodes a file's capabilities: a flags word, then a permitted and an inheritable word per 32 of them.
func CapabilitiesOf(e *rootfs.Entry) FileCapabilities {
	raw := []byte(e.Xattrs[rootfs.CapabilityXattr])
	caps := FileCapabilities{Effective: len(raw) > 0 && raw[0]&1 != 0}
	for number, name := range capabilityNames {
		if at := 4 + number/32*8; at+4 <= len(raw) && binary.LittleEndian.Uint32(raw[at:])>>(number%32)&1 != 0 {
			caps.Permitted = append(caps.Permitted, name)
		}
	}
	return caps
}

// String spells the capabilities as getcap does.
func (f FileCapabilities) String() string {
	flags := "p"
	if f.Effective {
		flags = "ep"
	}
	return fmt.Sprintf("cap_%s=%s", strings.ToLower(strings.Join(f.Permitted, ",cap_")), flags)
}

// Blocking returns the capabilities of a file that make the kernel refuse to execute it in this container.
func (c *Container) Blocking(e *rootfs.Entry) []string {
	var blocking []string
	if caps := CapabilitiesOf(e); caps.Effective {
		for _, name := range caps.Permitted {
			if !c.Bounds(name) {
				blocking = append(blocking, name)
			}
		}
	}
	return blocking
}
