package rules_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"

	ti "github.com/uidready/uidready/testimages"
)

func TestNotExecutable(t *testing.T) {
	image := ti.Image{Cmd: []string{"/job"}}
	job := ti.File("/job", 0o755, "#!/shell\n")
	scantest.Run(t, scantest.Rule("not-executable"), []scantest.Case{
		{Name: "owner only", Image: image, Files: []ti.Entry{ti.Program("/job").WithMode(0o744)}, Want: []string{"error not-executable /job"}},
		{Name: "other bits count outside group 0", Image: image, Files: []ti.Entry{ti.Program("/job").WithMode(0o705).Owned(5, 5)}},
		{Name: "group bits count in group 0", Image: image, Files: []ti.Entry{ti.Program("/job").WithMode(0o705)}, Want: []string{"error not-executable /job"}},
		{Name: "interpreter", Image: image, Files: []ti.Entry{job, ti.Program("/shell").WithMode(0o700)}, Want: []string{"error not-executable /shell"}},
	}...)
}
