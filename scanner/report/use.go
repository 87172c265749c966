package report

import (
	"cmp"
	"slices"
	"sort"
)

// Use ties a workload to the images of its report.
type Use struct {
	// Images are indexes into Report.Images, in their order. RunBy names the containers that run each.
	Images []int
	RunBy  [][]string
	// Unread is set when the report has no image for the workload, or none for the containers in Missing.
	Unread  bool
	Missing []string
	// Incomplete is Unread where the user neither asked for that nor waived it. Such a report does not pass a gate.
	Incomplete bool
}

// Uses returns a Use for each of r.Workloads.
func (r *Report) Uses() []Use {
	owners := newOwners(r.Workloads)
	type container struct {
		workload int
		name     string
	}
	uses, judged := make([]Use, len(r.Workloads)), map[container]bool{}
	for at, image := range r.Images {
		for _, user := range image.UsedBy {
			for _, i := range owners.of(user) {
				judged[container{i, user.Container}] = true
				use := &uses[i]
				if len(use.Images) == 0 || use.Images[len(use.Images)-1] != at {
					use.Images, use.RunBy = append(use.Images, at), append(use.RunBy, nil)
				}
				last := len(use.RunBy) - 1
				use.RunBy[last] = append(use.RunBy[last], user.Container)
			}
		}
	}
	for i, workload := range r.Workloads {
		uses[i].Missing = slices.DeleteFunc(slices.Clone(workload.Containers), func(name string) bool { return judged[container{i, name}] })
		uses[i].Unread = len(uses[i].Images) == 0 || len(uses[i].Missing) > 0
		uses[i].Incomplete = uses[i].Unread && !workload.ImagesSkipped && workload.Waiver == nil
	}
	return uses
}

// owners finds the workloads that a container belongs to. Several may have one name, as in the overlays of one base.
type owners struct {
	workloads []Workload
	byName    map[string][]int
	// byFile has the workloads of one name and file, by line.
	byFile map[[2]string][]int
}

func newOwners(workloads []Workload) owners {
	o := owners{workloads, map[string][]int{}, map[[2]string][]int{}}
	for i, workload := range workloads {
		o.byName[workload.Key()] = append(o.byName[workload.Key()], i)
		if at := workload.Location; at != nil {
			key := [2]string{workload.Key(), at.File}
			o.byFile[key] = append(o.byFile[key], i)
		}
	}
	for _, inFile := range o.byFile {
		slices.SortStableFunc(inFile, func(a, b int) int { return cmp.Compare(o.line(a), o.line(b)) })
	}
	return o
}

func (o owners) line(workload int) int { return o.workloads[workload].Location.Line }

// of returns those of the container's name that start last before it in its file, or else all of that name.
func (o owners) of(container ContainerRef) []int {
	name := container.Workload()
	if at := container.Location; at != nil {
		inFile := o.byFile[[2]string{name, at.File}]
		if end := sort.Search(len(inFile), func(i int) bool { return o.line(inFile[i]) > at.Line }); end > 0 {
			start := sort.Search(end, func(i int) bool { return o.line(inFile[i]) == o.line(inFile[end-1]) })
			return inFile[start:end]
		}
	}
	return o.byName[name]
}
