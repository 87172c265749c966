package recipes

// nearest returns the known word that shares the most pairs of letters with a misspelt one, or "" if none shares many.
func nearest(word string, known []string) string {
	const least = 0.35
	best, bestShare := "", least
	wordPairs := letterPairs(word)
	for _, candidate := range known {
		pairs, shared := letterPairs(candidate), 0
		for pair := range pairs {
			if wordPairs[pair] {
				shared++
			}
		}
		if share := float64(2*shared) / float64(len(pairs)+len(wordPairs)); share > bestShare {
			best, bestShare = candidate, share
		}
	}
	return best
}

// letterPairs counts both ends of the word as letters, so that short words have enough pairs to compare.
func letterPairs(word string) map[string]bool {
	word = "^" + foldKey(word) + "$"
	pairs := map[string]bool{}
	for i := range len(word) - 1 {
		pairs[word[i:i+2]] = true
	}
	return pairs
}
