package rootfs

import "encoding/binary"

// The stored form of a POSIX ACL: a version word, then records of tag, permissions and ID.
const (
	aclXattr      = "system.posix_acl_access"
	aclHeaderSize = 4
	aclRecordSize = 8

	aclUser        = 0x02
	aclOwningGroup = 0x04
	aclGroup       = 0x08
)

// aclAccess applies the entry's ACL to an identity that does not own it.
// It reports false when no record names the identity. The mode's group bits are the ACL's mask.
func (id Identity) aclAccess(e *Entry) (granted Access, named bool) {
	acl := e.Xattrs[aclXattr]
	mask := Access(e.Mode >> 3 & 7)
	if mask == 0 {
		return 0, false // the kernel skips the ACL then
	}
	for at := aclHeaderSize; at+aclRecordSize <= len(acl); at += aclRecordSize {
		record := []byte(acl[at : at+aclRecordSize])
		tag, who := binary.LittleEndian.Uint16(record), binary.LittleEndian.Uint32(record[4:])
		bits := Access(binary.LittleEndian.Uint16(record[2:])) & mask
		switch {
		case tag == aclUser && who == id.UID:
			return bits, true
		case tag == aclOwningGroup && id.InGroup(e.GID), tag == aclGroup && id.InGroup(who):
			granted, named = granted|bits, true
		}
	}
	return granted, named
}
