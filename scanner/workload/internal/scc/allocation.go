package scc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/platform"
)

// The annotations by which a namespace holds its allocation.
const (
	UIDRangeAnnotation = "openshift.io/sa.scc.uid-range"
	GroupsAnnotation   = "openshift.io/sa.scc.supplemental-groups"
	MCSAnnotation      = "openshift.io/sa.scc.mcs"
)

// Allocation is what a namespace gives to SCCs that name no IDs or level of their own.
type Allocation struct {
	UIDs   platform.Range
	Groups []platform.Range
	Level  string
}

// ParseAllocation reads a namespace's annotations.
func ParseAllocation(annotations map[string]string) (Allocation, error) {
	for _, name := range []string{UIDRangeAnnotation, MCSAnnotation} {
		if annotations[name] == "" {
			return Allocation{}, fmt.Errorf("unable to find annotation %s", name)
		}
	}
	uids, err := platform.ParseRange(annotations[UIDRangeAnnotation])
	if err != nil {
		return Allocation{}, fmt.Errorf("annotation %s: %w", UIDRangeAnnotation, err)
	}
	allocation := Allocation{UIDs: uids, Level: annotations[MCSAnnotation]}
	for text := range strings.SplitSeq(cmp.Or(annotations[GroupsAnnotation], annotations[UIDRangeAnnotation]), ",") {
		block, err := platform.ParseRange(text)
		if err != nil {
			return Allocation{}, fmt.Errorf("annotation %s: %w", GroupsAnnotation, err)
		}
		allocation.Groups = append(allocation.Groups, block)
	}
	return allocation, nil
}

// Provider is an SCC as it applies in one namespace.
type Provider struct {
	Constraints
	release Release
}

// In completes the SCC with a namespace's allocation.
func (c *Constraints) In(allocation Allocation, release Release) *Provider {
	p := &Provider{Constraints: *c, release: release}
	if user := &p.RunAsUser; user.Type == MustRunAsRange && user.Min == nil && user.Max == nil {
		user.Min, user.Max = new(allocation.UIDs.Min), new(allocation.UIDs.Max)
	}
	p.SELinuxContext.Options.Level = cmp.Or(p.SELinuxContext.Options.Level, allocation.Level)
	if len(p.FSGroup.Ranges) == 0 {
		// Only the first ID, not the block.
		first := allocation.Groups[0].Min
		p.FSGroup.Ranges = []platform.Range{{Min: first, Max: first}}
	}
	if len(p.SupplementalGroups.Ranges) == 0 {
		p.SupplementalGroups.Ranges = allocation.Groups
	}
	return p
}

// Check says, in the cluster's words, why the SCC cannot be applied to any pod.
func (c *Constraints) Check() error {
	user := c.RunAsUser
	plain := []string{MustRunAs, RunAsAny}
	var problem string
	switch {
	case !slices.Contains([]string{MustRunAs, RunAsAny, MustRunAsRange, MustRunAsNonRoot}, user.Type):
		problem = "Unrecognized RunAsUser strategy type " + user.Type
	case user.Type == MustRunAs && user.UID == nil:
		problem = "MustRunAs requires a UID"
	case user.Type == MustRunAsRange && user.Min == nil && user.Max != nil:
		problem = "MustRunAsRange requires a UIDRangeMin"
	case user.Type == MustRunAsRange && user.Min != nil && user.Max == nil:
		problem = "MustRunAsRange requires a UIDRangeMax"
	case !slices.Contains(plain, c.SELinuxContext.Type):
		problem = "Unrecognized SELinuxContext strategy type " + c.SELinuxContext.Type
	case !slices.Contains(plain, c.FSGroup.Type):
		problem = "Unrecognized FSGroup strategy type " + c.FSGroup.Type
	case !slices.Contains(plain, c.SupplementalGroups.Type):
		problem = "Unrecognized SupplementalGroups strategy type " + c.SupplementalGroups.Type
	default:
		return nil
	}
	return errors.New(problem)
}
