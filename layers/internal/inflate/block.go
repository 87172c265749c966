package inflate

import (
	"bytes"
	"slices"
)

// The block types and alphabets of RFC 1951.
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock

	maxLengthCodes   = 286
	maxDistanceCodes = 30
	// maxBlockHeader is more bytes than any block's header has.
	maxBlockHeader = 1024
)

var (
	codeLengthOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	fixedLengths    = slices.Concat(repeat(8, 144), repeat(9, 112), repeat(7, 24), repeat(8, 8))
	fixedDistances  = repeat(5, 32)
)

func repeat(length uint8, count int) []uint8 {
	return bytes.Repeat([]byte{length}, count)
}

func (z *Reader) blockHeader() error {
	if err := z.need(maxBlockHeader); err != nil {
		return err
	}
	z.lastBlock = z.take(1) == 1
	z.next = (*Reader).huffmanData
	valid := false
	switch z.take(2) {
	case storedBlock:
		z.alignToByte()
		z.storedLeft = int(z.take(16))
		z.next = (*Reader).storedData
		valid = z.storedLeft == int(z.take(16)^0xffff)
	case fixedBlock:
		valid = z.hasFixed || z.buildTables(fixedLengths, fixedDistances)
		z.hasFixed = true
	case dynamicBlock:
		valid = z.dynamicHeader()
		z.hasFixed = false
	}
	if !valid {
		return ErrCorrupt
	}
	return nil
}

func (z *Reader) endBlock() {
	z.next = (*Reader).blockHeader
	if z.lastBlock {
		z.next = (*Reader).memberTrailer
	}
}

func (z *Reader) storedData() error {
	if err := z.need(1); err != nil {
		return err
	}
	// What is buffered goes first, so that it need not be moved.
	buffered := max(z.end-z.position/8, 1)
	data, err := z.takeBytes(min(z.storedLeft, outputLimit-z.written, buffered))
	z.written += copy(z.out[z.written:], data)
	if z.storedLeft -= len(data); z.storedLeft == 0 {
		z.endBlock()
	}
	return err
}

// dynamicHeader reads the code lengths of a block, which are Huffman coded themselves.
func (z *Reader) dynamicHeader() (valid bool) {
	lengthCodes, distanceCodes, headerCodes := int(z.take(5))+257, int(z.take(5))+1, z.take(4)+4
	if lengthCodes > maxLengthCodes || distanceCodes > maxDistanceCodes {
		return false
	}
	var headerLengths [len(codeLengthOrder)]uint8
	for _, symbol := range codeLengthOrder[:headerCodes] {
		headerLengths[symbol] = uint8(z.take(3))
	}
	var table [1 << headerBits]entry
	if !buildTable(table[:], headerBits, headerLengths[:], lengthSymbols[:]) {
		return false
	}
	var buffer [maxLengthCodes + maxDistanceCodes]uint8
	lengths := buffer[:lengthCodes+distanceCodes]
	return z.readCodeLengths(&table, lengths) && z.buildTables(lengths[:lengthCodes], lengths[lengthCodes:])
}

func (z *Reader) readCodeLengths(table *[1 << headerBits]entry, lengths []uint8) (valid bool) {
	for i := 0; i < len(lengths); {
		e := table[z.peek()%(1<<headerBits)]
		z.position += int(e.bits())
		length, count := uint8(0), 1
		switch symbol := uint8(e.value()); {
		case e&isLiteral == 0, symbol == 16 && i == 0:
			return false
		case symbol == 16:
			length, count = lengths[i-1], 3+int(z.take(2))
		case symbol == 17:
			count = 3 + int(z.take(3))
		case symbol == 18:
			count = 11 + int(z.take(7))
		default:
			length = symbol
		}
		if i+count > len(lengths) {
			return false
		}
		for range count {
			lengths[i] = length
			i++
		}
	}
	return true
}

func (z *Reader) buildTables(lengths, distances []uint8) (valid bool) {
	return buildTable(z.lengthTable[:], lengthBits, lengths, lengthSymbols[:]) &&
		buildTable(z.distanceTable[:], distanceBits, distances, distanceSymbols[:])
}
