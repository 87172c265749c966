package scc

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner/internal/platform"
)

func TestStockIsTriedInTheClustersOrder(t *testing.T) {
	all := Stock(Release{4, 21})
	slices.SortFunc(all, ByPriority)
	var got []string
	for _, c := range all {
		got = append(got, fmt.Sprint(c.Name, "=", c.Score()))
	}
	want := strings.Fields(`anyuid=154950 restricted-v2=132010 restricted-v3=132010 restricted=134800 nested-container=135020
		nonroot-v2=142010 nonroot=144800 hostmount-anyuid=254950 hostmount-anyuid-v2=284950 hostnetwork-v2=1332010
		hostnetwork=1334800 hostaccess=1434800 privileged=3089000`)
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestStockGrowsWithTheRelease(t *testing.T) {
	for release, want := range map[Release]int{{4, 10}: 7, {4, 11}: 10, {4, 17}: 11, {4, 20}: 13, {5, 0}: 13} {
		if got := len(Stock(release)); got != want {
			t.Errorf("%s has %d SCCs, want %d", release, got, want)
		}
	}
}

func TestParseRange(t *testing.T) {
	for text, want := range map[string]platform.Range{"1000/10": {Min: 1000, Max: 1009}, "5-9": {Min: 5, Max: 9}, "0/1": {Min: 0, Max: 0}} {
		if got, err := platform.ParseRange(text); err != nil || got != want {
			t.Errorf("%q gives %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "1000", "1000/0", "9-5", "-1/5", "a/b", "4294967295/2", "1/2/3"} {
		if got, err := platform.ParseRange(text); err == nil {
			t.Errorf("%q gives %v, want an error", text, got)
		}
	}
}

func FuzzParseAllocation(f *testing.F) {
	f.Add("1000/10", "5-9,20/2")
	f.Fuzz(func(t *testing.T, uids, groups string) {
		allocation, err := ParseAllocation(map[string]string{UIDRangeAnnotation: uids, GroupsAnnotation: groups, MCSAnnotation: "s0:c1,c0"})
		if err == nil && (len(allocation.Groups) == 0 || !allocation.UIDs.Contains(allocation.UIDs.Max)) {
			t.Errorf("%q and %q give the empty allocation %v", uids, groups, allocation)
		}
	})
}
