// Package imagelist makes the list of images that a command works on: from files,
// tag lists and catalogs, rewritten to mirrors, and split into shards.
package imagelist

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/layers/textfile"
	"github.com/uidready/uidready/scanner/report"
)

// Parse returns the names in a list that has one to a line. A # starts a comment.
// The quotes and dashes that come along from jq, grep or a YAML list are dropped.
// An error reads as a predicate of the list.
func Parse(text string) ([]string, error) {
	var names []string
	for _, line := range textfile.Lines(text) {
		line, _, _ = strings.Cut(strings.ReplaceAll(line, "\t", " "), " #")
		if name := strings.Trim(strings.TrimPrefix(line, "- "), ` "'`); name != "" {
			names = append(names, name)
		}
	}
	switch {
	case len(names) == 0:
		return nil, errors.New("names no image; write one to a line")
	case strings.ContainsAny(names[0][:1], "{["):
		return nil, errors.New("is JSON; write one image to a line, or give a report of uidready to --from-report")
	case slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "apiVersion: ") }):
		return nil, errors.New("holds manifests; give them to 'uidready audit'")
	}
	return names, nil
}

// Hash names a list, whatever its order and its repeats.
func Hash(names []string) string {
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "\n")))
	return hex.EncodeToString(sum[:6])
}

// ParseShard reads I/N.
func ParseShard(text string) (report.Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	switch {
	case indexErr != nil || countErr != nil || count < 1:
		return report.Shard{}, fmt.Errorf("%q is not of the form I/N, such as 0/4 for the first of four shards", text)
	case index < 0 || index >= count:
		return report.Shard{}, fmt.Errorf("there is no shard %s: I counts from 0, so use 0/%d to %d/%d", text, count, count-1, count)
	}
	return report.Shard{Index: index, Count: count}, nil
}

// InShard reports whether a name belongs to the shard. The answer rests on the name alone,
// so that machines that see the list in another order, or a moment later, still agree.
func InShard(name string, shard report.Shard) bool {
	sum := sha256.Sum256([]byte(name))
	return binary.BigEndian.Uint64(sum[:])%uint64(shard.Count) == uint64(shard.Index)
}
