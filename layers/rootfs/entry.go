// Package rootfs merges layers into the tree that a container sees, and applies the kernel's access rules to it.
package rootfs

// Type is the kind of an entry.
type Type uint8

// The types. After a merge, a hard link is a File.
const (
	File Type = iota
	Dir
	Symlink
	HardLink
	CharDevice
	BlockDevice
	FIFO
)

// The mode bits above the nine permission bits.
const (
	Setuid = 0o4000
	Setgid = 0o2000
	Sticky = 0o1000
)

// CapabilityXattr is the extended attribute that holds a file's capabilities.
const CapabilityXattr = "security.capability"

// Entry is one header of a layer. Trees share entries, so one is never changed in place.
type Entry struct {
	// Name is as the tar has it, uncleaned.
	Name string
	// Link is the target of a symlink or hard link.
	Link   string
	Xattrs map[string]string
	// Kept is what the reader of the layer kept of a file's content; nil when it kept nothing.
	Kept []byte
	// Sensitive stands in for Kept where the content holds a secret.
	Sensitive *Sensitive
	Size      int64
	// ModTime is in seconds since 1970.
	ModTime int64
	// Index is the header's position in its layer, from 0.
	Index int32
	// Mode holds raw Unix bits, at most 07777.
	Mode               uint32
	UID, GID           uint32
	DevMajor, DevMinor uint32
	Type               Type
}

// Sensitive is the content of a file that may not be cached as it is.
type Sensitive struct {
	// Masked lacks the secrets. It will do to search for a word, but not to be interpreted.
	Masked []byte
	// Whole is nil in an entry that came from the cache.
	Whole []byte
}

// OwnerAccess is what the mode gives to the owner.
func (e *Entry) OwnerAccess() Access { return Access(e.Mode >> 6 & 7) }

// ModeString spells the type and mode as ls does, such as "drwxr-xr-x".
func (e *Entry) ModeString() string {
	text := []byte(string("-dl-cbp"[e.Type]) +
		e.OwnerAccess().String() + Access(e.Mode>>3&7).String() + Access(e.Mode&7).String())
	for i, bit := range []uint32{Setuid, Setgid, Sticky} {
		if at := 3 + 3*i; e.Mode&bit != 0 && text[at] == 'x' {
			text[at] = "sst"[i]
		} else if e.Mode&bit != 0 {
			text[at] = "SST"[i]
		}
	}
	return string(text)
}
