package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/uidready/uidready/cmd/internal/output"
	"github.com/uidready/uidready/cmd/internal/render"
	"github.com/uidready/uidready/layers/imageref"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
	"github.com/uidready/uidready/scanner/suggest"
)

// outputFlags say where the report goes.
type outputFlags struct {
	format string
	specs  []string

	files []outputFile
}

type outputFile struct{ format, name string }

func (f *outputFlags) define(flags *pflag.FlagSet) {
	formats := render.Formats()
	flags.VarP(newChoice(&f.format, formats...), "format", "f", "write this `FORMAT` to standard output: "+strings.Join(formats, ", "))
	flags.StringArrayVarP(&f.specs, "output", "o", nil, "also write the report to `[FORMAT=]FILE`; the extension gives the format (repeatable)")
}

func (f *outputFlags) prepare() error {
	for _, spec := range f.specs {
		file, err := parseOutput(spec)
		if err != nil {
			return fmt.Errorf("--output %s: %w", spec, err)
		}
		f.files = append(f.files, file)
	}
	return nil
}

// planReports lets JSON replace the baseline, or the report that gave its images. One shard would replace them with a part.
func (inv *invocation) planReports() {
	for _, file := range inv.output.files {
		planned := output.File{
			Flag: "output", Name: file.name, Kind: file.format + " report",
			IsEarlier: func(content []byte) bool { return render.IsReport(file.format, content) },
		}
		if file.format == "json" && inv.images.shard == nil {
			planned.Renews = []string{"baseline", "from-report"}
		}
		inv.files.Writes(planned)
	}
}

func parseOutput(spec string) (outputFile, error) {
	formats := render.Formats()
	format, name, explicit := strings.Cut(spec, "=")
	if format = strings.ToLower(format); !explicit || strings.ContainsAny(format, `/\.`) {
		format, name, explicit = render.FormatOf(spec), spec, false
	}
	switch {
	case name == "-" || name == "":
		return outputFile{}, errors.New("name a file; --format chooses what goes to standard output")
	case slices.Contains(formats, format):
		return outputFile{format: format, name: name}, nil
	case explicit:
		return outputFile{}, fmt.Errorf("unknown format %q; %s", format, suggest.Hint(format, formats))
	case strings.Contains(filepath.Base(spec), ":") || imageref.TrimArchiveSuffix(spec) != spec:
		return outputFile{}, errors.New("this flag takes a file for the report; fix writes an image with --to")
	case filepath.Ext(spec) == ".yaml" || filepath.Ext(spec) == ".yml":
		return outputFile{}, fmt.Errorf("this flag takes a file for the report, which is never YAML; save the manifests of patch with > %s", shellquote.Join(spec))
	case slices.Contains(formats, spec):
		return outputFile{}, fmt.Errorf("this flag takes a file; for %s on standard output, write --format %s", spec, spec)
	}
	return outputFile{}, fmt.Errorf("the extension names no format; write FORMAT=%s with one of %s", spec, strings.Join(formats, ", "))
}

// gateFlags say what fails.
type gateFlags struct {
	failOn        string
	failOnUnknown bool
	baselineName  string

	baseline *report.Report
}

func (f *gateFlags) define(flags *pflag.FlagSet) {
	levels := newChoice(&f.failOn, string(report.FailOnError), string(report.FailOnWarning), string(report.FailOnNever))
	flags.Var(levels, "fail-on", "exit 1 on findings of this `LEVEL` or above: "+strings.Join(levels.choices, ", "))
	flags.BoolVar(&f.failOnUnknown, "fail-on-unknown", false, "also exit 1 when something could not be seen, such as an opaque binary")
	flags.StringVar(&f.baselineName, "baseline", "", "fail only on findings that the JSON `REPORT` does not hold")
	markFile(flags, "baseline")
}

func (f *gateFlags) prepare() (err error) {
	if f.baselineName != "" {
		if f.baseline, err = readReport(f.baselineName, nil); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("--baseline: %q does not exist; write it with: uidready scan IMAGE --baseline '' --fail-on never -o json=%s", f.baselineName, shellquote.Join(f.baselineName))
		} else if err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
	}
	return nil
}

// readReport reads a stored report, from stdin if its name is "-".
func readReport(name string, stdin io.Reader) (*report.Report, error) {
	text, err := readText(name, stdin)
	if err == nil {
		var stored *report.Report
		if stored, err = report.Decode(strings.NewReader(text)); err == nil {
			return stored, nil
		}
	}
	return nil, fmt.Errorf("cannot read the report %q: %w\nscan, audit, fix and verify write one with -o FILE.json", name, err)
}
