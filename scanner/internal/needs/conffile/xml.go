package conffile

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

func parseXML(text string) ([]*Node, error) {
	var out outline
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false
	// Paths and ports read the same in every charset that such files declare.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for out.err == nil {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return out.top, fmt.Errorf("parse XML: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			out.enter(&Node{Key: token.Name.Local, Line: line})
			for _, attr := range token.Attr {
				out.add(&Node{Key: attr.Name.Local, Words: []string{attr.Value}, Line: line})
			}
		case xml.EndElement:
			out.leave()
		case xml.CharData:
			if content := strings.TrimSpace(string(token)); content != "" && len(out.open) > 0 {
				element := out.open[len(out.open)-1]
				element.Words = append(element.Words, content)
			}
		}
	}
	return out.top, out.err
}
