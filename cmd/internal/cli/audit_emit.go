package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/uidready/uidready/cmd/internal/output"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/scanner/shellquote"
	"github.com/uidready/uidready/scanner/workload"
)

// emitFlags name the files for the cures of rejected workloads.
type emitFlags struct{ patch, scc string }

func (f *emitFlags) plan(inv *invocation) error {
	for _, file := range []output.File{
		{Flag: "emit-patch", Name: f.patch, Kind: "patch", IsEarlier: isPatch},
		{Flag: "emit-scc", Name: f.scc, Kind: "SCC file", IsEarlier: isSCCs},
	} {
		if strings.HasPrefix(file.Name, "-") {
			return fmt.Errorf("--%s takes the name of a file to write, such as openshift.yaml, not %q", file.Flag, file.Name)
		}
		inv.files.Writes(file)
	}
	return nil
}

// write writes the files, and says in notices what is in them. A failure is a notice too, so that the report is not lost.
func (f *emitFlags) write(result *workload.Result) []report.Notice {
	return append(
		writeEmitted(result, f.patch, result.Patch, "list it in kustomization.yaml as patches: [{path: "+f.patch+"}]"),
		writeEmitted(result, f.scc, result.SCCs, "have an administrator review it and run: oc apply -f "+shellquote.Join(f.scc))...)
}

func writeEmitted(result *workload.Result, name string, emit func() (workload.Emitted, error), next string) []report.Notice {
	if name == "" {
		return nil
	}
	emitted, err := emit()
	withEarlier := func(earlier []byte) ([]byte, error) {
		return append(stillUsed(earlier, result.Workloads), emitted.YAML...), nil
	}
	notice := report.Notice{Severity: report.Info}
	if emitted.Workloads == 0 {
		// kustomize refuses a patch without objects, and an earlier cure in the file may be why nothing is rejected.
		notice.Message = fmt.Sprintf("%s was not written: there is nothing to put in it", name)
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			notice.Message += ". It still holds what an earlier run wrote; delete it unless your deployment uses it"
		}
	} else if err = output.Update(name, withEarlier); err == nil {
		notice.Message = fmt.Sprintf("wrote %s, for %d of the rejected workloads; %s", name, emitted.Workloads, next)
	}
	if err != nil {
		notice = report.Notice{Severity: report.Error, Message: err.Error()}
	}
	return append(emitted.Notices, notice)
}
