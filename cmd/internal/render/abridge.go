package render

import "slices"

// abridger keeps a report that is read from top to bottom from repeating itself, and a fleet's errors from drowning.
type abridger struct {
	// firstUser names, by its ID, the workload below which an image stands in full.
	firstUser map[int]string
	isFleet   bool
	// hidDetail is set once a finding has lost facts that stand nowhere else.
	hidDetail bool
}

func newAbridger(v view) *abridger {
	return &abridger{firstUser: map[int]string{}, isFleet: v.isFleet()}
}

// image returns an image as it is to stand below a workload. Below any but its first, it has only headlines.
func (a *abridger) image(image section, workload string) section {
	if image.Unread || image.isQuiet() {
		return image
	}
	image.Findings = slices.Clone(image.Findings)
	first, again := a.firstUser[image.ID]
	if again {
		image.About, image.Events, image.Remarks = addFact(nil, "as above", first), nil, nil
		image.Findings = slices.DeleteFunc(image.Findings, func(it item) bool { return it.Minor })
	} else {
		a.firstUser[image.ID] = workload
	}
	for i, it := range image.Findings {
		if again || a.isFleet && it.Minor {
			image.Findings[i].Facts, a.hidDetail = nil, a.hidDetail || !again
		}
	}
	return image
}

// remark says where the facts are that were hidden, if any were.
func (a *abridger) remark(whereIsTheRest string) string {
	if !a.hidDetail {
		return ""
	}
	return "Findings that cannot stop an image are shown by their headlines. " + whereIsTheRest
}
