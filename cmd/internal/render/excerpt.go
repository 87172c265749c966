package render

import (
	"fmt"
	"strings"
)

// The most bytes that one text may take in a format that a service limits, so that it cannot crowd out the others.
const (
	longestLine  = 700
	longestFact  = 2_500
	longestBlock = 8_000
)

// excerpt cuts text to about so many bytes, and counts what it leaves out.
func excerpt(text string, most int) string {
	if len(text) <= most {
		return text
	}
	kept := strings.ToValidUTF8(text[:most], "")
	return fmt.Sprintf("%s… (%d more bytes are in the JSON report)", kept, len(text)-len(kept))
}

// shortened cuts each fact by itself, so that a page of evidence leaves room for the advice after it.
func shortened(facts []fact) []fact {
	short := make([]fact, len(facts))
	for i, f := range facts {
		short[i].Label = f.Label
		room := longestFact
		for n, line := range f.Lines {
			if room <= 0 {
				short[i].Lines = append(short[i].Lines, fmt.Sprintf("… (%s in the JSON report)", count(len(f.Lines)-n, "more line")))
				break
			}
			line = excerpt(line, longestLine)
			short[i].Lines, room = append(short[i].Lines, line), room-labelWidth-len(line)
		}
	}
	return short
}
