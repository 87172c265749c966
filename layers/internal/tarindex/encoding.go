package tarindex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/uidready/uidready/layers/internal/limits"
	"github.com/uidready/uidready/layers/rootfs"
)

// Format is part of every cache key. Change it with the encoding, or with what Read makes of a tar.
const Format = "2"

// minEntryBytes is the size of an encoded entry whose fields are all empty.
const minEntryBytes = 12

// What follows an entry's header.
const (
	keptNothing = iota
	keptWhole
	keptMasked
)

// Encode gives the index as varints and counted strings.
func (x *Index) Encode() []byte {
	out := make([]byte, 0, 64+int64(len(x.Entries))*24+min(x.Usage[limits.Memory], limits.PerImage[limits.Memory]/8))
	for _, amount := range x.Usage {
		out = binary.AppendUvarint(out, uint64(amount))
	}
	out = binary.AppendUvarint(out, uint64(len(x.Entries)))
	for i := range x.Entries {
		out = appendEntry(out, &x.Entries[i])
	}
	return out
}

func appendEntry(out []byte, e *rootfs.Entry) []byte {
	out = appendString(appendString(out, e.Name), e.Link)
	for _, n := range [...]uint64{
		uint64(e.Type), uint64(e.Mode), uint64(e.UID), uint64(e.GID), uint64(e.DevMajor), uint64(e.DevMinor),
		uint64(e.Size), uint64(e.ModTime), uint64(len(e.Xattrs)),
	} {
		out = binary.AppendUvarint(out, n)
	}
	if len(e.Xattrs) > 0 {
		for _, name := range slices.Sorted(maps.Keys(e.Xattrs)) {
			out = appendString(appendString(out, name), e.Xattrs[name])
		}
	}
	// An empty file that was kept differs from one that was not.
	switch {
	case e.Kept != nil:
		return append(binary.AppendUvarint(append(out, keptWhole), uint64(len(e.Kept))), e.Kept...)
	case e.Sensitive != nil:
		return appendString(append(out, keptMasked), string(e.Sensitive.Masked))
	}
	return append(out, keptNothing)
}

func appendString(out []byte, s string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(s))), s...)
}

// Decode is the reverse of Encode. The index holds no reference to data.
func Decode(data []byte) (*Index, error) {
	d := decoder{rest: data}
	var x Index
	for r := range x.Usage {
		x.Usage[r] = int64(d.number(math.MaxInt64))
	}
	if count := d.number(uint64(len(d.rest) / minEntryBytes)); count > 0 {
		x.Entries = make([]rootfs.Entry, count)
	}
	for i := range x.Entries {
		x.Entries[i] = d.entry(int32(i))
	}
	if d.failed || len(d.rest) > 0 {
		return nil, errors.New("damaged layer index")
	}
	return &x, nil
}

// decoder gives zero values once it has failed.
type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) entry(index int32) rootfs.Entry {
	e := rootfs.Entry{
		Index:    index,
		Name:     string(d.counted()),
		Link:     string(d.counted()),
		Type:     rootfs.Type(d.number(uint64(rootfs.FIFO))),
		Mode:     uint32(d.number(0o7777)),
		UID:      uint32(d.number(math.MaxUint32)),
		GID:      uint32(d.number(math.MaxUint32)),
		DevMajor: uint32(d.number(math.MaxUint32)),
		DevMinor: uint32(d.number(math.MaxUint32)),
		Size:     int64(d.number(math.MaxInt64)),
		ModTime:  int64(d.number(math.MaxUint64)),
	}
	if count := d.number(uint64(len(d.rest))); count > 0 {
		e.Xattrs = map[string]string{}
		for range count {
			name := string(d.counted())
			e.Xattrs[name] = string(d.counted())
		}
	}
	switch d.number(keptMasked) {
	case keptWhole:
		e.Kept = bytes.Clone(d.counted())
	case keptMasked:
		e.Sensitive = &rootfs.Sensitive{Masked: bytes.Clone(d.counted())}
	}
	return e
}

func (d *decoder) number(most uint64) uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || n > most {
		d.rest, d.failed = nil, true
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) counted() []byte {
	size := d.number(math.MaxUint64)
	if size > uint64(len(d.rest)) {
		d.rest, d.failed = nil, true
		return nil
	}
	data := d.rest[:size]
	d.rest = d.rest[size:]
	return data
}
