package startup

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/report"
)

// Bounds on the work and on the result, far above what real start scripts take.
const (
	maxSteps     = 500_000
	bytesPerStep = 256
	maxRecords   = 20_000
	maxUnknowns  = 20
)

// Called ends the name of a library's function; see Run.Use.
const Called = "()"

// Run is one imagined start of a container.
type Run struct {
	Container *platform.Container
	// Start follows a command: it finds the program, and evaluates it if it is a script or a wrapper.
	Start func(Command)
	// Inspect adds what is known about a program. It reports whether a script's own text need not be evaluated.
	Inspect func(Command) (skipScript bool)
	// Use adds what is known about a library. The command's Path is the package's directory. Its first word is a module
	// that is imported, or a function followed by Called. env gives the variables, with those that the code sets.
	Use func(cmd Command, env func() map[string]string)

	ctx context.Context
	// tree is the container's, with what the process has done so far.
	tree *rootfs.Tree
	// launched is the file that the runtime itself executes.
	launched    string
	passwdAdded bool
	accountTest bool
	readHome    bool
	switchesTo  []uint32
	leftRoot    bool
	records     []Record
	unknowns    []string
	gaps        []string
	bulk        bulk
	seen        Seen
	steps       int
	err         error
}

// Record is a need together with the kernel's answer.
type Record struct {
	// Need has an absolute Path, links resolved.
	Need
	// Obstacles is empty when a need on a path is granted.
	Obstacles []Obstacle
	Denied    bool
	// OwnUserMay is set when the image's own user would be granted the need.
	OwnUserMay bool
	Outcome    Outcome
}

// Outcome is what a real run that worked says of a denied need.
type Outcome int

// The outcomes.
const (
	NotRun Outcome = iota
	// Survived says that the run did without.
	Survived
	// Unreached says that nothing took the run there, though a request may.
	Unreached
)

// Result is all that a Run learned.
type Result struct {
	Records  []Record
	Unknowns []string
	// AddsPasswdEntry is set when the process provides its own entry, by appending one or with nss_wrapper.
	AddsPasswdEntry bool
	// TestsAccount is set when what the start does may depend on whether the UID has a name, or on the account files' modes.
	TestsAccount bool
	// SwitchesTo are the UIDs that a script or a config names as those to run as.
	SwitchesTo []uint32
	Seen       Seen
}

// NewRun prepares a run. The caller sets Start and Inspect.
func NewRun(ctx context.Context, container *platform.Container) *Run {
	return &Run{
		Container: container, Use: func(Command, func() map[string]string) {},
		ctx: ctx, tree: container.Tree.Clone(), seen: Seen{Files: map[string][]byte{}, Secrets: map[string]bool{}},
	}
}

// Result returns what was recorded, or the error that kept a file from being read.
func (r *Run) Result() (Result, error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	return Result{Records: r.records, Unknowns: r.unknowns, AddsPasswdEntry: r.passwdAdded, TestsAccount: r.accountTest, SwitchesTo: r.switchesTo, Seen: r.seen}, r.err
}

// Understood reports whether all that the start has done so far could be read.
func (r *Run) Understood() bool { return len(r.unknowns) == 0 }

// Records returns the needs so far.
func (r *Run) Records() []Record { return r.records }

// Step takes one unit of the budget and reports whether work may go on.
func (r *Run) Step() bool { return r.Handle(0) }

// Handle is a Step that reads or builds so many bytes.
func (r *Run) Handle(bytes int) bool {
	before := r.steps
	if r.steps = min(before+1+bytes/bytesPerStep, maxSteps); before < maxSteps && r.steps == maxSteps {
		r.NoteGap(report.Evidence{}, "the start scripts and their settings were too long to follow to their end")
	}
	return r.steps < maxSteps && r.err == nil && r.ctx.Err() == nil
}

// NoteUnknown records something that could not be seen.
func (r *Run) NoteUnknown(text string) {
	text = strings.ReplaceAll(text, Unknown, "…")
	if len(r.unknowns) < maxUnknowns && !slices.Contains(r.unknowns, text) {
		r.unknowns = append(r.unknowns, text)
	}
}

// NoteAccountTest records that the start looks itself up in the account files, and can act on the answer.
func (r *Run) NoteAccountTest() { r.accountTest = true }

// NoteSwitch records an account that the start switches to, or would as root. It is USER or USER:GROUP.
func (r *Run) NoteSwitch(account string) {
	if user := r.Container.Accounts.User(account); !user.Unresolved && !slices.Contains(r.switchesTo, user.UID) {
		r.switchesTo = append(r.switchesTo, user.UID)
	}
}

// Home returns the HOME of a command, for code that builds paths on it.
func (r *Run) Home(cmd Command) string {
	r.readHome = true
	return cmd.Env["HOME"]
}

// Need records a need of cmd and reports whether the kernel would allow it. One on an unknown path is allowed.
// What it makes or removes is applied to the tree if it is allowed, and also if it is denied at the level
// Likely or above, so that the causes behind the first are found too.
func (r *Run) Need(cmd Command, need Need) (allowed bool) {
	record, counts := r.Judge(cmd, need)
	if !counts {
		return true
	}
	if !record.Denied || record.Level >= Likely {
		r.Apply(record)
	}
	r.Add(record)
	return !record.Denied
}

// Add records a need that Judge has answered.
func (r *Run) Add(record Record) {
	if len(r.records) < maxRecords || record.Denied && len(r.records) < 2*maxRecords {
		r.records = append(r.records, record)
	} else if record.Denied {
		r.NoteGap(record.Evidence, "the start is denied too much to record it all")
	}
}

// Judge gives the kernel's answer to a need, and whether it counts at all, but neither records nor applies it.
// It is for a source that learns only later what a denial leads to.
func (r *Run) Judge(cmd Command, need Need) (record Record, counts bool) {
	need.Level = need.weigh(cmd)
	need.Evidence = cmd.locate(need.Evidence)
	record = Record{Need: need, OwnUserMay: true}
	switch need.Op {
	case Listen:
		record.Denied = need.Port > 0 && need.Port < r.Container.FirstOpenPort && !r.mayBindLow(cmd)
	case Passwd:
		r.passwdAdded = r.passwdAdded || strings.Contains(cmd.Env["LD_PRELOAD"], "nss_wrapper")
		record.Denied = r.Container.Login == "" && !r.passwdAdded
		record.OwnUserMay = r.Container.Own.Name != ""
	case Root:
		record.Denied = r.Container.Identity.UID != 0 || need.Capability != "" && !r.Container.Has(need.Capability)
		record.OwnUserMay = r.Container.Own.UID == 0 || need.Capability == "" || strings.HasPrefix(need.Capability, "SET") || need.Capability == "CHOWN"
	default:
		counts = r.needPath(cmd, &record)
		return record, counts
	}
	return record, true
}

// needPath judges a need on a path. It reports whether the need is worth recording.
func (r *Run) needPath(cmd Command, record *Record) bool {
	given := record.Path
	full := cmd.Abs(given)
	if !Known(full) {
		if record.Op >= Write && record.Level > Tolerated {
			r.NoteUnknown(record.Evidence.Place() + " changes a path that could not be worked out")
		}
		return false
	}
	at := resolveFor(r.tree, record.Op, full)
	if mount := r.Container.MountAt(at.Path); given == "" || at.Broken || mount != nil && mount.Opaque && (!mount.ReadOnly || record.Op < Write) {
		return false
	}
	if !path.IsAbs(given) {
		// The process is in its directory already, whatever lies above that.
		at.Searched = at.Searched[min(len(r.tree.Resolve(cmd.Dir).Searched), len(at.Searched)):]
	}
	record.Path = at.Path
	if name := path.Base(at.Path); (name == "passwd" || name == "group") && at.Path == r.Resolve("/etc/"+name) {
		r.NoteAccountTest()
	}
	record.Obstacles = r.obstacles(r.tree, r.Container.Identity, record.Need, at)
	r.addPlatformObstacles(record, at)
	record.InHome = !r.Container.HomeIsSet && cmd.Env["HOME"] == "/" && r.isFromHome(record, at)
	r.compareWithOwnUser(record, at)
	record.Denied = len(record.Obstacles) > 0
	if record.Op == Execute && r.launched == "" {
		r.launched = at.Path
	}
	return true
}

// isFromHome reports whether a path was built on a HOME of "/". Any path looks like that, so it takes a second sign.
func (r *Run) isFromHome(record *Record, at rootfs.Resolution) bool {
	c := r.Container
	top, _, _ := strings.Cut(at.Path[1:], "/")
	namesHome := strings.Contains(record.Evidence.Text, "HOME") || strings.Contains(record.Evidence.Text, "~")
	switch {
	case top == "":
		return namesHome
	case top[0] == '.':
		return true
	case c.Image.Tree.Lookup("/"+top) != nil:
		return false
	}
	return namesHome || record.InHome || c.Tree.Resolve(path.Join(c.Own.Home, top)).Node != nil || r.readHome && c.Own.UID != 0
}

// compareWithOwnUser asks the same of the image's own user, whose HOME may be another.
func (r *Run) compareWithOwnUser(record *Record, at rootfs.Resolution) {
	c := r.Container
	own := record.Path
	if record.InHome {
		own = path.Join(c.Own.Home, own)
	}
	ownAt := resolveFor(c.Tree, record.Op, own)
	if record.InHome && record.Op < Write && at.Node == nil && ownAt.Node != nil {
		record.Obstacles = []Obstacle{{Kind: LeftInHome, Path: ownAt.Path, Node: ownAt.Node}}
	}
	if len(record.Obstacles) > 0 {
		shallow := record.Need
		shallow.Tree = false
		record.OwnUserMay = len(r.obstacles(c.Tree, c.Own.Identity, shallow, ownAt)) == 0
	}
}

// mayBindLow reports whether a command holds NET_BIND_SERVICE. Under no_new_privs a file capability
// is granted only to the program that the runtime itself executes.
func (r *Run) mayBindLow(cmd Command) bool {
	const capability = "NET_BIND_SERVICE"
	c := r.Container
	if c.Has(capability) && !r.leftRoot {
		return true
	}
	file := r.tree.Resolve(cmd.Path)
	return file.Node != nil && c.Bounds(capability) && (file.Path == r.launched || c.Pod.AllowPrivilegeEscalation) &&
		slices.Contains(platform.CapabilitiesOf(file.Node.Entry).Permitted, capability)
}

// Abs joins a path to the command's directory. It does not clean it, as ".." depends on links.
func (c Command) Abs(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return strings.TrimSuffix(c.Dir, "/") + "/" + name
}

// locate completes a piece of evidence with the way that leads to it.
func (c Command) locate(evidence report.Evidence) report.Evidence {
	switch {
	case evidence.Source == "":
		return c.Origin
	case evidence.Via != nil, c.Origin.Source == "":
	case evidence.Place() == c.Origin.Place():
		evidence.Via = c.Origin.Via
	default:
		evidence.Via = c.Origin.Way()
	}
	return evidence
}
