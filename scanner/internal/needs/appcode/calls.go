package appcode

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/pathkind"
)

type call struct {
	receiver value
	name     string
	arguments
	// at is the index of its name.
	at int
	// silenced is PHP's @.
	silenced bool
}

// effect is what a library function does.
type effect int

const (
	opens effect = iota + 1
	writes
	writesSecond
	copies
	// saves is a vague name, which writes only if it is given something that looks like a path.
	saves
	reads
	readsKey
	makesDir
	makesDirs
	removes
	renames
	makesTemp
	changesMode
	givesAway
	opensDatabase
	listens
	looksUpUser
	switchesUser
	imports
	startsProgram
	opensRepository
	unpacks
)

var effects = map[string]effect{}

func init() {
	for what, names := range map[effect]string{
		opens: "open sysopen openSync fopen ZipFile GzipFile",
		writes: "write_text write_bytes touch writeFile writeFileSync appendFile appendFileSync createWriteStream outputFile outputFileSync " +
			"writeJson writeJsonSync file_put_contents write binwrite write_file spew spew_utf8 to_csv to_parquet savefig " +
			"FileHandler RotatingFileHandler TimedRotatingFileHandler WatchedFileHandler basicConfig FileLock TinyDB to_json to_excel to_pickle",
		writesSecond:    "copyfile move_uploaded_file symlink symlinkSync urlretrieve nstore",
		copies:          "copy copy2 copyFile copyFileSync cp cpSync cp_r copytree",
		startsProgram:   "execv execvp check_output check_call Popen popen system exec execSync execFile execFileSync spawn spawnSync shell_exec capture2 capture3",
		opensRepository: "Repo",
		readsKey:        "load_cert_chain",
		unpacks:         "extractall",
		saves:           "save File DailyRotateFile destination multer",
		reads:           "read_text read_bytes readFile readFileSync createReadStream file_get_contents read readlines binread read_csv load_file LoadFile parse_ini_file",
		makesDir:        "mkdir mkdirSync",
		makesDirs:       "makedirs mkdir_p make_path mkpath ensureDir ensureDirSync mkdirp",
		removes:         "unlink unlinkSync remove rmtree rm_rf rmSync",
		renames:         "rename renameSync replace mv move",
		makesTemp:       "mkstemp mkdtemp mkdtempSync NamedTemporaryFile TemporaryDirectory tempnam mktmpdir",
		changesMode:     "chmod chmodSync",
		givesAway:       "chown chownSync chown_R lchown",
		opensDatabase:   "connect Database DatabaseSync SQLite3 sqlite",
		listens:         "listen run serve bind set HTTPServer ThreadingHTTPServer TCPServer ThreadingTCPServer make_server run_app start_server create_server",
		looksUpUser:     "getuser getpwuid posix_getpwuid userInfo",
		switchesUser:    "setuid setgid seteuid setgroups posix_setuid change_privilege chroot",
		imports:         "require require_once require_relative include include_once",
	} {
		for name := range strings.FieldsSeq(names) {
			effects[name] = what
		}
	}
}

func isKnownCall(name string) bool { return effects[name] != 0 || name == "new" }

// call applies a call's effect and returns its value.
func (r *reader) call(c call) value {
	if r.token(c.at).declares {
		return unknown
	}
	r.noteLibraryCall(c)
	if r.passed[c.name] = c.arguments; c.name == "new" {
		r.passed[c.receiver.name] = c.arguments
	}
	if c.name == "define" && len(c.listed) == 2 {
		name := token{value: c.listed[0].text, index: c.at}
		if v, runs := r.assigned(name, r.constant(name.value, c.listed[1])); runs {
			r.bind(name.value, v, c.at)
		}
	}
	if fallback, ok := c.named["default"]; ok && c.name == "add_argument" && len(c.listed) > 0 {
		r.bindOption(c, fallback)
	}
	if c.name == "add_argument" && c.named["action"].text == "store_true" && len(c.listed) > 0 {
		r.bindSwitch(c)
	}
	if c.name == "setdefault" && isEnvironment(c.receiver.name) && len(c.listed) == 2 {
		r.exportDefault(c.listed[0].text, c.listed[1].text)
	}
	if (c.name == "append" || c.name == "extend") && c.receiver.list != nil && len(c.listed) == 1 {
		more := c.listed[0]
		if c.name == "append" {
			more = value{list: []string{more.text}}
		}
		r.extend(r.token(c.at-2), more)
	}
	if c.name == "chdir" && len(c.listed) == 1 && !r.installed && !r.surroundings(c.at).skipped {
		r.dir = c.listed[0].text
	}
	if v, ok := r.helper(c); ok {
		return v
	}
	if r.records || effects[c.name] == imports {
		r.apply(c)
	}
	return named(c.name + "()")
}

// fileModules are the receivers whose vaguely named methods, such as write, are about paths.
var fileModules = regexp.MustCompile(`^(File|IO|FileUtils|os|shutil|fs|fsp|.*\.promises|require\(\))$`)

// processModules are the same for starting programs.
var processModules = regexp.MustCompile(`^(subprocess|os|child_?[pP]rocess|cp|IO|Open3|require\(\))$`)

// parsers are the receivers whose read method loads a config file.
var parsers = regexp.MustCompile(`(?i)conf|cfg|parser|settings`)

// takesURL are the names of what opens a database by its URL.
var takesURL = regexp.MustCompile(`(?i)^(?:new|pdo|sequelize|database)$|connect|engine`)

func (r *reader) apply(c call) {
	what := effects[c.name]
	if c.name == "new" {
		what = effectOfNew(c)
	} else if c.receiver.name == "subprocess" {
		what = startsProgram
	}
	onPath := c.receiver.name == "" && c.receiver.text != "" && c.receiver.text != startup.Unknown
	vague := slices.Contains([]string{"write", "read", "readlines", "remove", "replace", "copy", "rename", "move"}, c.name)
	if c.name == "read" && parsers.MatchString(c.receiver.name) && len(c.listed) > 0 {
		r.noteConfig(c.listed[0].text, c.at)
	}
	if vague && !fileModules.MatchString(c.receiver.name) && (r.language != PHP && r.language != Perl || c.receiver.text != "") &&
		(!onPath || r.language != Ruby) {
		return
	}
	if onPath || r.language == Python && slices.Contains([]string{"write_text", "write_bytes", "read_text", "read_bytes"}, c.name) {
		c.listed = append([]value{textValue(c.receiver.text)}, c.listed...)
	}
	first, given := c.get(0, "file", "filename", "path", "dest")
	second, _ := c.get(1)
	if file, ok := SQLitePath(first.text); ok && takesURL.MatchString(c.name) {
		r.database(file, c.at)
		return
	}
	switch what {
	case opens:
		r.open(c, first)
	case writes:
		if given {
			r.change(c, startup.Need{Op: startup.Write, Path: first.text})
		}
	case writesSecond:
		r.change(c, startup.Need{Op: startup.Write, Path: second.text})
	case copies:
		r.copyFile(c, first, second)
	case startsProgram:
		if c.receiver.text == "" || processModules.MatchString(c.receiver.name) {
			r.startProgram(c)
		}
	case unpacks:
		r.change(c, startup.Need{Op: startup.Write, Path: first.text, Dir: true})
	case opensRepository:
		r.openRepository(c)
	case saves:
		if strings.Contains(first.text, "/") && (c.name != "File" || r.language == JavaScript) {
			r.change(c, startup.Need{Op: startup.Write, Path: first.text, Dir: c.name == "multer"})
		}
	case givesAway:
		r.need(c, startup.Need{Op: startup.Root, Capability: "CHOWN", Why: "calls " + c.name})
	case reads:
		r.need(c, startup.Need{Op: startup.Read, Path: first.text})
	case readsKey:
		key, given := c.get(1, "keyfile")
		if !given {
			key, _ = c.get(0, "certfile")
		}
		r.need(c, startup.Need{Op: startup.Read, Path: key.text})
	case makesDir, makesDirs:
		r.change(c, startup.Need{Op: startup.Create, Path: first.text, Dir: true, Fresh: what == makesDir && r.failsIfThere(c)})
	case removes:
		if r.exists(first.text) {
			r.change(c, startup.Need{Op: startup.Replace, Path: first.text})
		}
	case renames:
		r.change(c, startup.Need{Op: startup.Replace, Path: second.text})
	case makesTemp:
		r.makeTemp(c)
	case changesMode:
		if r.language == Ruby || r.language == Perl {
			first = second
		}
		r.need(c, startup.Need{Op: startup.Own, Path: first.text, Why: "changes its mode"})
	case opensDatabase:
		r.openDatabase(c, first)
	case listens:
		r.listen(c)
	case looksUpUser:
		r.lookUpUser(c)
	case switchesUser:
		r.need(c, startup.Need{Op: startup.Root, Capability: "SETUID", Why: "calls " + c.name})
	case imports:
		r.importPath(c, first)
	}
}

// effectOfNew knows the constructors of Ruby and Perl.
func effectOfNew(c call) effect {
	switch class := path.Ext("." + c.receiver.name)[1:]; class {
	case "File":
		return opens
	case "Logger", "PStore", "Store":
		return writes
	case "Database":
		return opensDatabase
	case "Tempfile":
		return makesTemp
	case "TCPServer", "HTTPServer", "INET", "IP", "Daemon":
		return listens
	}
	return 0
}

var (
	writeMode = regexp.MustCompile(`^[rbt]*[wax+][bt+]*(:.*)?$|^\+?>|^\+<`)
	// writeFlag is the first of the flags of open(2), as in File::RDWR | File::CREAT.
	writeFlag = regexp.MustCompile(`(?:^|[._])(?:WRONLY|RDWR|CREAT|APPEND|TRUNC)$`)
)

func (r *reader) open(c call, file value) {
	mode, given := c.get(1, "mode")
	if c.name == "sysopen" {
		file = mode
		mode, given = c.get(2)
	} else if r.language == Perl { // open($fh, ">", $file) or open(FH, ">$file")
		var three bool
		if file, three = c.get(2); !three {
			file = textValue(strings.TrimLeft(mode.text, "+<> "))
		}
	}
	switch {
	case writeMode.MatchString(mode.text), writeFlag.MatchString(mode.name), c.receiver.name == "shelve",
		c.receiver.name == "dbm" && (mode.text == "c" || mode.text == "n"):
		exclusive := strings.Contains(mode.text, "x") || mode.name != ""
		r.change(c, startup.Need{Op: startup.Write, Path: file.text, Fresh: exclusive})
	case !given || startup.Known(mode.text) && !strings.Contains(mode.text, "|"):
		r.need(c, startup.Need{Op: startup.Read, Path: file.text})
	}
}

// failsIfThere reports whether a mkdir would fail on a directory that a repair made in advance.
func (r *reader) failsIfThere(c call) bool {
	_, tolerant := c.get(-1, "exist_ok", "recursive")
	return !tolerant && r.language != PHP && r.language != Perl && !r.surroundings(c.at).testsExistence
}

// makeTemp leaves out Python's and Ruby's default place, as both fall back on another directory.
func (r *reader) makeTemp(c call) {
	dir, given := c.get(-1, "dir")
	switch first, _ := c.get(0); {
	case r.language == JavaScript:
		dir = parentOf(first)
	case r.language == PHP:
		dir = first
	case !given && (r.exists("/var/tmp") || r.exists("/tmp")):
		return
	case !given:
		dir = r.tempDir()
	}
	r.change(c, startup.Need{Op: startup.Write, Path: dir.text, Dir: true})
}

func (r *reader) openDatabase(c call, file value) {
	if _, readOnly := c.get(-1, "readonly", "uri"); !readOnly && file.text != ":memory:" && file.text != "" &&
		(c.name != "connect" || strings.Contains(c.receiver.name, "sqlite")) {
		r.database(file.text, c.at)
	}
}

// database needs the directory too, for SQLite's journal.
func (r *reader) database(file string, at int) {
	before := len(r.steps)
	r.change(call{at: at}, startup.Need{Op: startup.Write, Path: parentOf(textValue(file)).text, Dir: true})
	r.change(call{at: at}, startup.Need{Op: startup.Write, Path: file})
	for i := before; i < len(r.steps); i++ {
		r.steps[i].ifChangesData = r.exists(file)
	}
}

func (r *reader) listen(c call) {
	portOf := func(v value) (int, error) { return strconv.Atoi(v.text[strings.LastIndexByte(v.text, ':')+1:]) }
	port, found := c.get(-1, "port", "Port", "LocalPort")
	if c.name == "set" {
		if key, _ := c.get(0); key.text != "port" {
			return
		}
	}
	for _, v := range c.listed {
		if _, err := portOf(v); !found && err == nil {
			port, found = v, true
		}
	}
	// Python's socket.listen takes a backlog, and run and bind are common names.
	_, named := c.get(-1, "port")
	if c.name == "listen" && r.language != JavaScript && !named && c.receiver.name != "app" || c.name == "run" && !named ||
		c.name == "bind" && !strings.Contains(port.text, ":") {
		return
	}
	if number, err := portOf(port); found && err == nil {
		r.need(c, startup.Need{Op: startup.Listen, Port: number})
	} else if c.name != "set" {
		r.result.ListensUnknown = true
	}
}

func (r *reader) lookUpUser(c call) {
	env := r.cmd.Env
	if c.name == "getuser" && env["LOGNAME"]+env["USER"]+env["LNAME"]+env["USERNAME"] != "" {
		return
	}
	if around := r.surroundings(c.at); around.skipped || around.guarded {
		r.run.NoteAccountTest() // the code has another way to go
	}
	r.need(c, startup.Need{Op: startup.Passwd, Why: "calls " + c.name})
}

// change records a need that alters a path. Where only the directory is known, that is what it needs.
func (r *reader) change(c call, need startup.Need) {
	if known, _, partly := strings.Cut(need.Path, startup.Unknown); partly {
		at := strings.LastIndexByte(known, '/')
		if r.installed {
			return
		}
		if known == "" || at == 0 {
			r.result.WritesUnknown = r.result.WritesUnknown || !r.surroundings(c.at).skipped
			r.run.NoteUnknown(r.evidence(c.at).Place() + " writes to a path that could not be worked out")
			return
		}
		need = startup.Need{Op: startup.Write, Path: known[:at+1] + ".", Dir: true, Guarded: need.Guarded}
		// Below the application's own directory, the unknown part is a setting and may lead anywhere.
		need.Guarded = need.Guarded || known == r.root+"/"
	}
	// Code that writes a pid file often takes one that is there for a rival's.
	need.Fresh = need.Fresh || !need.Dir && pathkind.IsExclusive(need.Path)
	r.need(c, need)
}

func (r *reader) need(c call, need startup.Need) {
	onPath := need.Op < startup.Listen
	if onPath && r.dir != "" && need.Path != "" {
		need.Path = joinPaths(true, textValue(r.dir), textValue(need.Path)).text
	}
	if onPath && (need.Path == "" || !startup.Known(need.Path) || strings.Contains(need.Path, "://")) {
		return
	}
	step := r.step(c, need)
	if need.Op == startup.Read && step.Level > startup.Tolerated {
		r.noteConfig(need.Path, c.at)
	}
	r.steps = append(r.steps, step)
}

// step completes a need with what the code around its call says.
func (r *reader) step(c call, need startup.Need) step {
	around := r.surroundings(c.at)
	need.Level, need.Evidence = startup.Certain, r.evidence(c.at)
	if around.skipped || around.guarded && need.Op == startup.Root {
		need.Level = startup.Tolerated
	}
	need.Guarded = need.Guarded || around.guarded || c.silenced || r.onlyReportsFailure(c)
	return step{Need: need, source: r.source, function: around.function}
}
