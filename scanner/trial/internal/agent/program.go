// Package agent looks into a running container that may have no shell and has no network.
//
// The engine starts a program of some 100 bytes in the container, with no more rights than the container's own
// processes. All it does is read a frame from standard input, make the system call that the frame describes, and
// write the frame back. Everything else happens here, in Go. That keeps uidready one file for any host, and works
// alike with a root, a rootless and a remote engine, whose namespaces the host user cannot enter.
package agent

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
)

// A frame holds the call's number and five arguments as 64-bit words, then the data that they point to.
// In the reply, the result takes the number's place.
const (
	frameSize    = 4096
	frameAddress = 0x600000
	dataOffset   = 64
	dataAddress  = frameAddress + dataOffset
	dataSize     = frameSize - dataOffset
	codeAddress  = 0x400000
)

// machine is what differs between processor architectures.
type machine struct {
	elf  elf.Machine
	code string
	// The numbers of the system calls in use.
	read, close, openat, getdents, getpid, socket, setsockopt, connect, sendto uint64
}

var machines = map[string]machine{
	"amd64": {
		elf:  elf.EM_X86_64,
		read: 0, close: 3, openat: 257, getdents: 217, getpid: 39, socket: 41, setsockopt: 54, connect: 42, sendto: 44,
		code: "\xbb\x00\x00\x60\x00" + // mov ebx, frameAddress
			"\x31\xed" + // next: xor ebp, ebp
			"\x31\xc0" + // fill: xor eax, eax (read)
			"\x31\xff" + // xor edi, edi
			"\x48\x8d\x34\x2b" + // lea rsi, [rbx+rbp]
			"\xba\x00\x10\x00\x00" + // mov edx, frameSize
			"\x29\xea" + // sub edx, ebp
			"\x0f\x05" + // syscall
			"\x48\x85\xc0" + // test rax, rax
			"\x7e\x39" + // jle done
			"\x01\xc5" + // add ebp, eax
			"\x81\xfd\x00\x10\x00\x00" + // cmp ebp, frameSize
			"\x72\xe0" + // jb fill
			"\x48\x8b\x03" + // mov rax, [rbx]
			"\x48\x8b\x7b\x08" + // mov rdi, [rbx+8]
			"\x48\x8b\x73\x10" + // mov rsi, [rbx+16]
			"\x48\x8b\x53\x18" + // mov rdx, [rbx+24]
			"\x4c\x8b\x53\x20" + // mov r10, [rbx+32]
			"\x4c\x8b\x43\x28" + // mov r8, [rbx+40]
			"\x0f\x05" + // syscall
			"\x48\x89\x03" + // mov [rbx], rax
			"\xb8\x01\x00\x00\x00" + // mov eax, 1 (write)
			"\x89\xc7" + // mov edi, eax
			"\x48\x89\xde" + // mov rsi, rbx
			"\xba\x00\x10\x00\x00" + // mov edx, frameSize
			"\x0f\x05" + // syscall
			"\xeb\xaf" + // jmp next
			"\xb8\x3c\x00\x00\x00" + // done: mov eax, 60 (exit)
			"\x31\xff" + // xor edi, edi
			"\x0f\x05", // syscall
	},
	"arm64": {
		elf:  elf.EM_AARCH64,
		read: 63, close: 57, openat: 56, getdents: 61, getpid: 172, socket: 198, setsockopt: 208, connect: 203, sendto: 206,
		code: words(
			0xd2a00c13, // mov x19, frameAddress
			0xd2820015, // mov x21, frameSize
			0xd2800014, // next: mov x20, 0
			0xd28007e8, // fill: mov x8, 63 (read)
			0xd2800000, // mov x0, 0
			0x8b140261, // add x1, x19, x20
			0xcb1402a2, // sub x2, x21, x20
			0xd4000001, // svc 0
			0xf100001f, // cmp x0, 0
			0x540001ed, // b.le done
			0x8b000294, // add x20, x20, x0
			0xeb15029f, // cmp x20, x21
			0x54fffee3, // b.lo fill
			0xa9400268, // ldp x8, x0, [x19]
			0xa9410a61, // ldp x1, x2, [x19, 16]
			0xa9421263, // ldp x3, x4, [x19, 32]
			0xd4000001, // svc 0
			0xf9000260, // str x0, [x19]
			0xd2800808, // mov x8, 64 (write)
			0xd2800020, // mov x0, 1
			0xaa1303e1, // mov x1, x19
			0xaa1503e2, // mov x2, x21
			0xd4000001, // svc 0
			0x17ffffeb, // b next
			0xd2800ba8, // done: mov x8, 93 (exit)
			0xd2800000, // mov x0, 0
			0xd4000001, // svc 0
		),
	},
}

func words(instructions ...uint32) string {
	var code []byte
	for _, instruction := range instructions {
		code = binary.LittleEndian.AppendUint32(code, instruction)
	}
	return string(code)
}

// Program returns the agent as a Linux executable for the architecture of the engine's machine.
func Program(arch string) ([]byte, error) {
	m, ok := machines[arch]
	if !ok {
		return nil, fmt.Errorf("cannot watch containers on %s: use an engine on amd64 or arm64", arch)
	}
	const headerSize, segmentSize, pageSize = 64, 56, 0x10000
	const codeOffset = headerSize + 2*segmentSize
	size := uint64(codeOffset + len(m.code))
	headers := struct {
		File        elf.Header64
		Code, Frame elf.Prog64
	}{
		File: elf.Header64{
			Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
			Type:  uint16(elf.ET_EXEC), Machine: uint16(m.elf), Version: uint32(elf.EV_CURRENT),
			Entry: codeAddress + codeOffset, Phoff: headerSize, Ehsize: headerSize, Phentsize: segmentSize, Phnum: 2,
		},
		Code:  elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Vaddr: codeAddress, Filesz: size, Memsz: size, Align: pageSize},
		Frame: elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_W), Vaddr: frameAddress, Memsz: frameSize, Align: pageSize},
	}
	program, err := binary.Append(nil, binary.LittleEndian, headers)
	return append(program, m.code...), err
}
