package inflate

import "encoding/binary"

// inputMargin is more input than one round of the decoding loop loads.
const inputMargin = 32

// huffmanData decodes a block until it ends, or input or room runs out.
func (z *Reader) huffmanData() error {
	if err := z.need(2 * inputMargin); err != nil {
		return err
	}
	inputLimit := z.end - inputMargin
	if z.sourceDone {
		inputLimit = z.end + inputMargin/2
	}
	switch stop := z.decode(uint(inputLimit)); {
	case stop&isEnd != 0:
		z.endBlock()
	case stop&isInvalid != 0:
		return ErrCorrupt
	}
	return nil
}

// decode is the hot loop, and one function so that its state stays in registers. It returns the entry that
// ended the block, or 0. e is always the entry for the next code: it is fetched before a match is copied, to overlap the two.
//
// Only the low six bits of count matter, so a whole entry can be subtracted from it. A refill gives at least 56 bits,
// which covers three literals, or a length (20) and a distance (28).
func (z *Reader) decode(inputLimit uint) (stop entry) {
	const lengthMask, distanceMask = 1<<lengthBits - 1, 1<<distanceBits - 1
	next := uint(z.position/8 + 1)
	input, count := uint64(z.in[next-1])>>(z.position%8), uint(8-z.position%8)
	written := uint(z.written)
	input, count, next = z.refill(input, count, next)
	e := z.lengthTable[input&lengthMask]
	for next < inputLimit && written < outputLimit {
		input, count, next = z.refill(input, count, next)
		if e&isLiteral != 0 {
			z.out[written] = byte(e >> 16)
			input, count, written = input>>e.bits(), count-uint(e), written+1
			if e = z.lengthTable[input&lengthMask]; e&isLiteral != 0 {
				z.out[written] = byte(e >> 16)
				input, count, written = input>>e.bits(), count-uint(e), written+1
				if e = z.lengthTable[input&lengthMask]; e&isLiteral != 0 {
					z.out[written] = byte(e >> 16)
					input, count, written = input>>e.bits(), count-uint(e), written+1
					e = z.lengthTable[input&lengthMask]
					continue
				}
			}
			input, count, next = z.refill(input, count, next)
		}
		if e&(isSubtable|isEnd|isInvalid) != 0 {
			if e&isSubtable != 0 {
				input, count = input>>lengthBits, count-lengthBits
				e = z.lengthTable[e.subIndex(input)%lengthTableSize]
			}
			if e&isLiteral != 0 {
				z.out[written%outputSize] = byte(e >> 16)
				input, count, written = input>>e.bits(), count-uint(e), written+1
				e = z.lengthTable[input&lengthMask]
				continue
			}
			if e&(isEnd|isInvalid) != 0 {
				count, stop = count-uint(e), e
				break
			}
		}
		length := e.number(input)
		input, count = input>>e.bits(), count-uint(e)
		e = z.distanceTable[input&distanceMask]
		if e&(isSubtable|isInvalid) != 0 {
			if e&isSubtable != 0 {
				input, count = input>>distanceBits, count-distanceBits
				e = z.distanceTable[e.subIndex(input)%distanceTableSize]
			}
			if e&isInvalid != 0 {
				stop = isInvalid
				break
			}
		}
		distance := e.number(input)
		input, count = input>>e.bits(), count-uint(e)
		e = z.lengthTable[input&lengthMask]
		if distance > written {
			stop = isInvalid
			break
		}
		from, to := written-distance, written
		written += length
		// Copies run past the end of the match, into room that is written again later.
		if distance >= 16 {
			z.copy16(to, from)
			z.copy16(to+16, from+16)
			for to += 32; to < written; to += 16 {
				z.copy16(to, to-distance)
			}
			continue
		}
		if distance == 1 {
			run := uint64(z.out[from%outputSize]) * 0x0101010101010101
			for ; to < written; to += 16 {
				i := to % outputSize
				wide := (*[16]byte)(z.out[i : i+16])
				binary.LittleEndian.PutUint64(wide[:8], run)
				binary.LittleEndian.PutUint64(wide[8:], run)
			}
			continue
		}
		// A short pattern doubles with each copy.
		for to < written {
			z.copy16(to, to-distance)
			to += min(distance, 16)
			if distance < 16 {
				distance *= 2
			}
		}
	}
	z.position, z.written = int(next*8-count&63), int(written)
	return stop
}

// refill loads whole bytes from next on top of the count bits in input, with no branch.
func (z *Reader) refill(input uint64, count, next uint) (uint64, uint, uint) {
	i := next % inputSize
	return input | binary.LittleEndian.Uint64(z.in[i:i+8])<<(count&63), count | 56, next + 7 - count>>3&7
}

func (z *Reader) copy16(to, from uint) {
	to, from = to%outputSize, from%outputSize
	*(*[16]byte)(z.out[to : to+16]) = *(*[16]byte)(z.out[from : from+16])
}
