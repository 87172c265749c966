package suggest

import "testing"

func TestClosest(t *testing.T) {
	choices := []string{"fail-on", "fail-on-unknown", "format", "writable", "assume-volume", "expires", "env"}
	for word, want := range map[string]string{
		"failOn": "fail-on", "fail_on": "fail-on", "fromat": "format", "writeable": "writable", "FORMAT": "format",
		"volume": "assume-volume", "expiry": "expires", "environment": "env", "colour": "", "x": "", "": "",
	} {
		if got := Closest(word, choices); got != want {
			t.Errorf("Closest(%q) = %q, want %q", word, got, want)
		}
	}
}
