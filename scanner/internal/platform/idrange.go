package platform

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Range is a block of IDs, both ends included.
type Range struct {
	Min int64 `json:"min"`
	Max int64 `json:"max"`
}

// Contains reports whether id lies in the range.
func (r Range) Contains(id int64) bool { return r.Min <= id && id <= r.Max }

// ParseRange reads START/SIZE or START-END.
func ParseRange(text string) (Range, error) {
	first, second, sized := strings.Cut(text, "/")
	if !sized {
		first, second, _ = strings.Cut(text, "-")
	}
	start, startErr := strconv.ParseUint(strings.TrimSpace(first), 10, 32)
	end, endErr := strconv.ParseUint(strings.TrimSpace(second), 10, 32)
	block := Range{Min: int64(start), Max: int64(end)}
	if sized {
		block.Max += block.Min - 1
	}
	if startErr != nil || endErr != nil || block.Max < block.Min || block.Max > math.MaxUint32 {
		return Range{}, fmt.Errorf("%q is not a block of IDs: write START/SIZE or START-END, such as 1000750000/10000", text)
	}
	return block, nil
}
