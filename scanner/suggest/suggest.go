// Package suggest finds the word that a user meant to type.
package suggest

import "strings"

// Closest returns the choice that word most likely is a slip for, or "" if none is near.
func Closest(word string, choices []string) string {
	word = bare(word)
	best, least := "", min(len(word)/3, 3)+1
	for _, choice := range choices {
		if d := distance(word, bare(choice)); d < least {
			best, least = choice, d
		}
	}
	if best != "" || len(word) < 3 {
		return best
	}
	for _, choice := range choices {
		if other := bare(choice); strings.Contains(other, word) || len(other) > 2 && strings.HasPrefix(word, other) {
			return choice
		}
	}
	return ""
}

// Hint says what to write in place of word: the closest choice, or else all of them.
func Hint(word string, choices []string) string {
	if closest := Closest(word, choices); closest != "" {
		return `did you mean "` + closest + `"?`
	}
	return "use one of " + strings.Join(choices, ", ")
}

// bare drops what differs between failOn, fail_on and fail-on.
func bare(word string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(word))
}

// distance counts the letters to add, drop, change or swap to turn a into b.
func distance(a, b string) int {
	var before, previous []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = previous[j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				row[j] = 1 + min(previous[j], row[j-1], before[j-2])
			default:
				row[j] = 1 + min(previous[j], row[j-1], previous[j-1])
			}
		}
		before, previous = previous, row
	}
	return previous[len(b)]
}
