package inflate

import "math/bits"

// A table is indexed by the next bits of input. A code that is longer than the index continues in a subtable.
const (
	lengthBits   = 11
	distanceBits = 8
	headerBits   = 7
	maxCodeBits  = 15

	// Subtables are as small as their codes allow, and then never outgrow these sizes.
	lengthTableSize   = 4096
	distanceTableSize = 1024
)

// entry says what a code means. From the lowest bit up:
//
//	8 bits   the input bits to consume: the code and its extra bits
//	4 bits   the bits of the code alone; for a subtable, the bits of its index
//	4 bits   flags
//	16 bits  a literal, the base of a length or distance, or the start of a subtable
type entry uint32

const (
	isLiteral entry = 1 << (15 - iota)
	isSubtable
	isEnd
	isInvalid
)

func (e entry) bits() uint     { return uint(e & 63) }
func (e entry) codeBits() uint { return uint(e >> 8 & 15) }
func (e entry) value() uint    { return uint(e >> 16) }

// number is the length or distance that the entry and its extra bits in input spell.
func (e entry) number(input uint64) uint {
	return e.value() + uint(input&(1<<e.bits()-1)>>e.codeBits())
}

// subIndex is the place in the entry's subtable that input selects.
func (e entry) subIndex(input uint64) uint {
	return e.value() + uint(input&(1<<e.codeBits()-1))
}

func (e entry) withCode(length int) entry {
	return e + entry(length<<8|length)
}

// The entries of all symbols, less their codes.
var lengthSymbols, distanceSymbols = symbolEntries()

func symbolEntries() (lengths [288]entry, distances [32]entry) {
	for literal := range 256 {
		lengths[literal] = entry(literal)<<16 | isLiteral
	}
	lengths[256] = isEnd
	for i, base := 0, 3; i < 28; i++ {
		extra := max(i/4-1, 0)
		lengths[257+i] = entry(base<<16 | extra)
		base += 1 << extra
	}
	lengths[285], lengths[286], lengths[287] = 258<<16, isInvalid, isInvalid
	for i, base := 0, 1; i < maxDistanceCodes; i++ {
		extra := max(i/2-1, 0)
		distances[i] = entry(base<<16 | extra)
		base += 1 << extra
	}
	distances[30], distances[31] = isInvalid, isInvalid
	return lengths, distances
}

// code is a canonical Huffman code.
type code struct {
	counts [maxCodeBits + 1]int
	// sorted holds the symbols in the order of their codes, after those that have none.
	sorted [len(lengthSymbols)]uint16
}

// assign reports whether the lengths use up all bit patterns, and none twice.
func (c *code) assign(lengths []uint8) (complete bool) {
	for _, length := range lengths {
		c.counts[length&maxCodeBits]++
	}
	var offsets [maxCodeBits + 1]int
	used := 0
	for length := 1; length <= maxCodeBits; length++ {
		offsets[length] = offsets[length-1] + c.counts[length-1]
		used = used*2 + c.counts[length]
	}
	for symbol, length := range lengths {
		c.sorted[offsets[length&maxCodeBits]] = uint16(symbol)
		offsets[length&maxCodeBits]++
	}
	return used == 1<<maxCodeBits
}

// nextPattern counts up in a code of the given length. Codes are stored with their bits reversed.
func nextPattern(pattern, length int) int {
	top := 1 << bits.Len(uint(pattern^(1<<length-1))) >> 1
	return pattern&(top-1) | top
}

// buildTable fills table for the given code lengths, and reports whether they are valid.
func buildTable(table []entry, indexBits int, lengths []uint8, symbols []entry) (valid bool) {
	var c code
	complete := c.assign(lengths)
	sorted := c.sorted[c.counts[0]:len(lengths)]
	// Only an empty code, and a lone one of one bit, may leave patterns unused.
	if !complete && (len(sorted) > 1 || len(sorted) != c.counts[1]) {
		return false
	}
	// The table doubles with each length, which repeats the shorter codes.
	table[0] = isInvalid
	pattern := 0
	for length := 1; length <= indexBits; length++ {
		half := 1 << (length - 1)
		copy(table[half:], table[:half])
		for _, symbol := range sorted[:c.counts[length]] {
			table[pattern] = symbols[symbol].withCode(length)
			pattern = nextPattern(pattern, length)
		}
		sorted = sorted[c.counts[length]:]
	}
	c.fillSubtables(table, indexBits, pattern, sorted, symbols)
	return true
}

// fillSubtables enters the codes that are longer than the index, of which the first is pattern.
func (c *code) fillSubtables(table []entry, indexBits, pattern int, sorted []uint16, symbols []entry) {
	prefix, start, end := -1, 0, 1<<indexBits
	for length := indexBits + 1; length <= maxCodeBits; length++ {
		for ; c.counts[length] > 0; c.counts[length]-- {
			if first := pattern & (1<<indexBits - 1); first != prefix {
				subBits := c.longestUnder(indexBits, length) - indexBits
				prefix, start, end = first, end, end+1<<subBits
				table[prefix] = entry(start<<16|subBits<<8|indexBits) | isSubtable
			}
			e := symbols[sorted[0]].withCode(length - indexBits)
			for i := start + pattern>>indexBits; i < end; i += 1 << (length - indexBits) {
				table[i] = e
			}
			pattern, sorted = nextPattern(pattern, length), sorted[1:]
		}
	}
}

// longestUnder gives the longest of the remaining codes that share a prefix with the next, which has the given length.
func (c *code) longestUnder(indexBits, length int) int {
	for used := c.counts[length]; used < 1<<(length-indexBits); used = used*2 + c.counts[length] {
		length++
	}
	return length
}
