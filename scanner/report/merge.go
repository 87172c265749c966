package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Merge joins reports, such as those of shards. What several of them hold alike is kept once,
// and the result does not depend on their order. It has no Summary or Gate yet.
// Missing shards get a notice of severity Error, because their images were not judged.
func Merge(reports ...*Report) *Report {
	merged := &Report{SchemaVersion: SchemaVersion}
	for _, r := range reports {
		merged.Images = append(merged.Images, r.Images...)
		merged.Workloads = append(merged.Workloads, r.Workloads...)
		merged.Shards = append(merged.Shards, r.Shards...)
		for _, notice := range r.Notices {
			// An earlier merge may have missed a shard that is here now.
			if notice.Kind != MissingShards {
				merged.Notices = append(merged.Notices, notice)
			}
		}
	}
	if len(reports) > 1 {
		merged.Images = sortedOnce(merged.Images, func(image Image) string { return image.Reference })
		merged.Workloads = sortedOnce(merged.Workloads, Workload.Key)
		merged.Notices = sortedOnce(merged.Notices, func(notice Notice) string { return notice.Message })
	}
	slices.SortFunc(merged.Shards, func(a, b Shard) int { return cmp.Or(cmp.Compare(a.List, b.List), a.Count-b.Count, a.Index-b.Index) })
	merged.Shards = slices.Compact(merged.Shards)
	merged.Notices = append(merged.Notices, shardNotices(merged.Shards)...)
	merged.SetVerdicts()
	return merged
}

// sortedOnce orders items by name, then by content, and drops repeats.
func sortedOnce[T Image | Workload | Notice](items []T, name func(T) string) []T {
	byKey := make(map[string]T, len(items))
	keys := make([]string, 0, len(items))
	for _, item := range items {
		content, _ := json.Marshal(item) // These types hold nothing that JSON cannot.
		key := name(item) + "\x00" + string(content)
		byKey[key] = item
		keys = append(keys, key)
	}
	slices.Sort(keys)
	items = items[:0]
	for _, key := range slices.Compact(keys) {
		items = append(items, byKey[key])
	}
	return items
}

// shardNotices names the gaps in sorted shards.
func shardNotices(shards []Shard) []Notice {
	const mostNamed = 10
	var notices []Notice
	for i, first := range shards {
		if i > 0 && shards[i-1].Count == first.Count && shards[i-1].List == first.List {
			continue
		}
		var missing []string
		for index := 0; index < first.Count && len(missing) <= mostNamed; index++ {
			if shard := (Shard{Index: index, Count: first.Count, List: first.List}); !slices.Contains(shards, shard) {
				missing = append(missing, shard.String())
			}
		}
		if len(missing) == 0 {
			continue
		}
		if len(missing) > mostNamed {
			missing[mostNamed] = "and more"
		}
		next := "; add their reports to cover the whole list"
		if shards[0].List != shards[len(shards)-1].List {
			next = fmt.Sprintf(" of list %q; these reports split different lists, so scan every shard with the same one", first.List)
		}
		notices = append(notices, Notice{Severity: Error, Kind: MissingShards, Message: "shards are missing: " + strings.Join(missing, ", ") + next})
	}
	return notices
}

// String returns I/N.
func (s Shard) String() string { return strconv.Itoa(s.Index) + "/" + strconv.Itoa(s.Count) }

// Partial reports whether r lacks some shards of a list.
func (r *Report) Partial() bool { return len(shardNotices(r.Shards)) > 0 }
