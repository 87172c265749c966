package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode"
	"unicode/utf16"

	"github.com/uidready/uidready/scanner/report"
)

func writeJSON(o *output, r *report.Report, _ Options) error {
	var encoded bytes.Buffer
	if err := r.Encode(&encoded); err != nil {
		return err
	}
	o.printableJSON(encoded.String())
	return nil
}

func (o *output) json(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	o.printableJSON(encoded.String())
	return nil
}

// printableJSON escapes the controls that JSON allows in a string, since JSON is shown in terminals too.
func (o *output) printableJSON(encoded string) {
	for _, r := range encoded {
		if r == '\n' || unicode.IsGraphic(r) {
			_, _ = o.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(o, `\u%04x`, unit)
		}
	}
}
