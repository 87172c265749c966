package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/uidready/uidready/cmd/internal/textfile"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/workload"
)

// emitFlags name the files for the cures of rejected workloads.
type emitFlags struct{ patch, scc string }

func (f *emitFlags) prepare(inputs []string) error {
	if f.patch != "" && filepath.Clean(f.patch) == filepath.Clean(f.scc) {
		return errors.New("--emit-patch and --emit-scc are alternatives; give each its own file")
	}
	return errors.Join(checkEmitted("--emit-patch", f.patch, inputs), checkEmitted("--emit-scc", f.scc, inputs))
}

func checkEmitted(flag, name string, inputs []string) error {
	if name == "" {
		return nil
	}
	if name[0] == '-' {
		return fmt.Errorf("%s takes the name of a file to write, such as openshift.yaml, not %q", flag, name)
	}
	if existing, err := os.Stat(name); err == nil && existing.Mode().IsRegular() {
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return fmt.Errorf("%s would overwrite the input %q; name another file", flag, input)
			}
		}
	}
	if err := textfile.CheckWritable(name); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// write writes the files, and says in notices what is in them. A failure is a notice too, so that the report is not lost.
func (f *emitFlags) write(result *workload.Result) []report.Notice {
	return append(
		writeEmitted(f.patch, result.Patch, "list it in kustomization.yaml as patches: [{path: %s}]"),
		writeEmitted(f.scc, result.SCCs, "have an administrator review it and run: oc apply -f %s")...)
}

func writeEmitted(name string, emit func() (workload.Emitted, error), next string) []report.Notice {
	if name == "" {
		return nil
	}
	emitted, err := emit()
	notice := report.Notice{Severity: report.Info}
	if emitted.Workloads == 0 {
		// kustomize refuses a patch without objects, and an earlier cure in the file may be why nothing is rejected.
		notice.Message = fmt.Sprintf("%s was not written: there is nothing to put in it", name)
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			notice.Message += ". It still holds what an earlier run wrote; delete it unless your deployment uses it"
		}
	} else if err = textfile.Write(name, emitted.YAML); err == nil {
		notice.Message = fmt.Sprintf("wrote %s, for %d of the rejected workloads; "+next, name, emitted.Workloads, name)
	}
	if err != nil {
		notice = report.Notice{Severity: report.Error, Message: err.Error()}
	}
	return append(emitted.Notices, notice)
}
