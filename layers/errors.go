package layers

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/uidready/uidready/layers/imageref"
)

const maxMessage = 1500

// lineError is an error whose message is one printable line, whatever an image or a server put into it.
type lineError struct{ cause error }

func oneLine(err error) error {
	if err == nil {
		return nil
	}
	return lineError{err}
}

func (e lineError) Unwrap() error { return e.cause }

func (e lineError) Error() string {
	var line strings.Builder
	for _, r := range strings.TrimSpace(e.cause.Error()) {
		switch {
		case line.Len() > maxMessage:
			return line.String() + "…"
		case unicode.IsSpace(r):
			line.WriteByte(' ')
		case unicode.IsPrint(r):
			line.WriteRune(r)
		default:
			line.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return line.String()
}

// failed says what could not be done to which image.
func failed(action, image string, err error) error {
	if err == nil {
		return nil
	}
	return oneLine(fmt.Errorf("%s %s: %w", action, imageref.HidePassword(image, "***"), err))
}
