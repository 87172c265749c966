package needs

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"

	"github.com/uidready/uidready/scanner/internal/needs/heuristics"
	"github.com/uidready/uidready/scanner/internal/needs/recipes"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// maxProgramHeaders is far above the dozen that linkers write.
const maxProgramHeaders = 256

// elfStub reduces a binary to what startup.ELFInterpreter and Run.BuildSettings read.
func elfStub(name string, head []byte, content io.Reader) []byte {
	whole := &forwardReader{Reader: io.MultiReader(bytes.NewReader(head), content)}
	stub := append(append([]byte(startup.ELFMagic), loaderOf(head, whole)...), 0)
	if recipes.HasBuildSettings(name) {
		return append(stub, recipes.BuildSettings(whole)...)
	}
	return append(stub, heuristics.CompiledPaths(whole)...)
}

// loaderOf returns the PT_INTERP of an ELF file. debug/elf cannot do it, as it seeks to the end of the file.
func loaderOf(head []byte, file *forwardReader) []byte {
	if len(head) < headSize {
		return nil
	}
	var order binary.ByteOrder = binary.LittleEndian
	if elf.Data(head[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	// The offsets of e_phoff, e_phnum, p_offset and p_filesz, and the size of a program header.
	word, table, count, start, length, size := order.Uint64, 32, 56, 8, 32, 56
	if elf.Class(head[elf.EI_CLASS]) == elf.ELFCLASS32 {
		word, table, count, start, length, size = func(b []byte) uint64 { return uint64(order.Uint32(b)) }, 28, 44, 4, 16, 32
	}
	headers := file.at(word(head[table:]), uint64(size)*uint64(min(order.Uint16(head[count:]), maxProgramHeaders)))
	for ; len(headers) >= size; headers = headers[size:] {
		if elf.ProgType(order.Uint32(headers)) == elf.PT_INTERP {
			loader, _, _ := bytes.Cut(file.at(word(headers[start:]), min(word(headers[length:]), 4096)), []byte{0})
			return loader
		}
	}
	return nil
}

// forwardReader reads pieces of a stream at rising offsets.
type forwardReader struct {
	io.Reader
	offset uint64
}

func (r *forwardReader) at(offset, length uint64) []byte {
	if offset < r.offset || offset > 1<<40 {
		return nil
	}
	_, _ = io.CopyN(io.Discard, r.Reader, int64(offset-r.offset)) // a short file shows in the read below
	piece := make([]byte, length)
	n, _ := io.ReadFull(r.Reader, piece)
	r.offset = offset + length
	return piece[:n]
}
