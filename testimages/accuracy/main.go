// Command accuracy builds images of real software, lets the kernel say which of them run under an arbitrary UID,
// and scores uidready against that. It needs root, buildah, podman, runc and skopeo.
//
//	accuracy [flags] SET...
//
// A set is a directory of cases. A case is a Containerfile with "# cause: RULE SUBJECT" lines and, for a server,
// a probe that must succeed inside the container's network. A case without one is a job that must exit 0.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type settings struct {
	tool, store string
	only        []string
	steps       []string
	fix, verify bool
	// builder and showDiffs are for the patch step.
	builder   string
	showDiffs bool
}

func main() {
	log.SetFlags(0)
	var s settings
	flag.StringVar(&s.tool, "tool", "bin/uidready", "the binary to score")
	flag.StringVar(&s.store, "store", filepath.Join(os.TempDir(), "uidready-accuracy"), "where the built images go, as OCI layouts")
	flag.BoolVar(&s.fix, "fix", true, "also repair each curable and each working image, and run the result")
	flag.BoolVar(&s.verify, "verify", false, "judge with verify in place of scan, and repair with fix --verify")
	flag.StringVar(&s.builder, "builder", "buildah", "what the patch step builds with: "+strings.Join(slices.Sorted(maps.Keys(builders)), ", "))
	flag.BoolVar(&s.showDiffs, "diffs", false, "print the diffs of the patch step")
	only := flag.String("only", "", "the cases to take, separated by commas")
	steps := flag.String("steps", "build,label,score,patch", "the steps to take")
	strict := flag.Bool("strict", false, "exit 1 unless every case comes out right")
	flag.Parse()
	s.steps, s.only = strings.Split(*steps, ","), strings.FieldsFunc(*only, func(r rune) bool { return r == ',' })
	// The patch step runs the tool in another directory.
	tool, err := filepath.Abs(s.tool)
	if s.tool = tool; err != nil {
		log.Fatal(err)
	}
	if builders[s.builder] == nil {
		log.Fatalf("unknown builder %q", s.builder)
	}

	var total score
	for _, set := range flag.Args() {
		result, err := s.run(set)
		if err != nil {
			log.Fatal(err)
		}
		total.add(result)
	}
	if slices.Contains(s.steps, "score") {
		fmt.Println("in all:", total.summary(s.fix))
	}
	if slices.Contains(s.steps, "patch") {
		fmt.Println("in all:", total.patchSummary())
	}
	if total.harmed > 0 {
		log.Fatalf("fix harmed %d working images", total.harmed)
	}
	if *strict && (total.wrong > 0 || len(total.findings)+total.patchable == 0) {
		log.Fatalf("%d of %d cases came out wrong", total.wrong, max(len(total.findings), total.patchable))
	}
}

func (s settings) run(set string) (total score, err error) {
	cases, err := readCases(set, s)
	if err != nil {
		return score{}, err
	}
	for _, step := range s.steps {
		var result score
		switch step {
		case "build":
			err = buildAll(cases)
		case "label":
			err = labelAll(set, cases)
		case "score":
			result, err = s.scoreAll(set, cases)
		case "patch":
			result, err = s.patchAll(set, cases)
		default:
			err = fmt.Errorf("unknown step %q: use build, label, score or patch", step)
		}
		if err != nil {
			return score{}, err
		}
		total.add(result)
	}
	return total, nil
}
