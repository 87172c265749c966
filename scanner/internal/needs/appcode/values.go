package appcode

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func (r *reader) variable(name string) value {
	if v, ok := r.lookUp(name); ok {
		return v
	}
	file := cmp.Or(r.file, startup.Unknown)
	switch name {
	case "__file__", "__FILE__", "__filename", "$0":
		return textValue(file)
	case "__dirname", "__dir__", "__DIR__", "$Bin", "$RealBin":
		return parentOf(textValue(file))
	case "DIRECTORY_SEPARATOR":
		return textValue("/")
	}
	return named(name)
}

func (r *reader) index(of, key value) value {
	switch {
	case of.name == "$_SERVER" && r.environment(key.text).unset:
		return unknown // it holds the request, too
	case isEnvironment(of.name):
		return r.environment(cmp.Or(key.name, key.text)) // Perl's keys are bare words
	case of.name == "parents" && len(key.text) == 1 && key.text[0] >= '0' && key.text[0] <= '9':
		for range key.text[0] - '0' + 1 {
			of = parentOf(of)
		}
		return of
	case startup.Known(key.text):
		if v, ok := r.lookUp(key.text); ok {
			return v
		}
	}
	return unknown
}

// member gives the value of a member that is not, or not yet, called.
func (r *reader) member(c call) value {
	if c.receiver.name == "process.env" {
		return r.environment(c.name)
	}
	if v, ok := r.lookUp(c.name); ok && c.receiver.name != "" && !r.peek(0).is("(") {
		return v // self.path, config.DATA_DIR
	}
	switch c.receiver.name + "." + c.name {
	case "sys.platform", "process.platform":
		return value{text: "linux", decided: true}
	case "os.name":
		return value{text: "posix", decided: true}
	}
	switch c.name {
	case "parent":
		return parentOf(c.receiver)
	case "parents":
		return value{text: c.receiver.text, name: "parents"}
	case "instance_path":
		return textValue(path.Join(r.root, "instance"))
	case "root_path":
		return textValue(r.root)
	case "Bin", "RealBin":
		return r.variable("$Bin")
	}
	if r.language == Ruby && !r.peek(0).is("(") && !r.startsBareArguments(c.name) {
		if v, ok := r.helper(c); ok {
			return v
		}
	}
	return named(cmp.Or(c.receiver.name, "?") + "." + c.name)
}

var xdgDefaults = map[string]string{"cache": "/.cache", "config": "/.config", "data": "/.local/share"}

// helper evaluates the calls that build paths and read the environment.
func (r *reader) helper(c call) (value, bool) {
	operands := c.listed
	if c.receiver.name == "" && c.receiver.text != "" {
		operands = append([]value{c.receiver}, operands...)
	}
	first, _ := arguments{listed: operands}.get(0)
	switch c.name {
	case "getenv", "env", "get", "fetch":
		if c.name == "getenv" || c.name == "env" || isEnvironment(c.receiver.name) {
			v := r.environment(first.text)
			if fallback, ok := c.get(1, "default"); ok && v.unset {
				fallback.decided = true
				return fallback, true
			}
			return v, true
		}
	case "join", "joinpath", "catfile", "catdir", "Path", "PurePath", "Pathname", "path":
		return joinPaths(r.language == Python, operands...), len(operands) > 0
	case "new":
		return first, c.receiver.name == "Pathname"
	case "resolve", "abspath", "realpath", "absolute", "abs_path", "rel2abs":
		return joinPaths(true, append([]value{textValue(r.cmd.Dir)}, operands...)...), len(operands) > 0
	case "expanduser", "expand_path":
		if rest, ok := strings.CutPrefix(first.text, "~"); ok {
			return textValue(r.run.Home(r.cmd) + rest), true
		}
		if len(operands) > 1 {
			return joinPaths(true, operands[1], first), true
		}
		return first, true
	case "str", "String", "int", "Integer", "Number", "parseInt", "to_i", "to_s", "toString", "normalize", "normpath", "fspath",
		"as_posix", "strip", "freeze", "fileURLToPath":
		return first, len(operands) > 0
	case "dirname":
		return parentOf(first), true
	case "with_name":
		return joinPaths(true, append([]value{parentOf(first)}, c.listed...)...), true
	case "with_suffix":
		suffix, _ := c.get(0)
		return textValue(strings.TrimSuffix(first.text, path.Ext(first.text)) + suffix.text), true
	case "files", "resource_filename": // those of the package that the code is in
		own := parentOf(textValue(r.file))
		isOwn := first.name == "__package__" || first.name == "__name__" || first.text == path.Base(own.text)
		return joinPaths(true, append([]value{own}, c.listed[min(1, len(c.listed)):]...)...), isOwn && r.language == Python
	case "format", "sprintf":
		return withoutPlaceholders(first), true
	case "exists", "existsSync", "exist?", "exists?", "file?", "directory?", "file_exists", "is_file", "isfile", "is_dir", "isdir":
		return r.existence(first), true
	case "lower", "downcase", "toLowerCase", "strtolower":
		first.text = strings.ToLower(first.text)
		return first, len(operands) > 0
	case "home", "homedir":
		return textValue(r.run.Home(r.cmd)), true
	case "user_cache_dir", "user_config_dir", "user_data_dir", "user_cache_path", "user_config_path", "user_data_path":
		kind := strings.Split(c.name, "_")[1]
		top := cmp.Or(r.environment("XDG_"+strings.ToUpper(kind)+"_HOME").text, r.run.Home(r.cmd)+xdgDefaults[kind])
		application, _ := c.get(0, "appname")
		return joinPaths(false, textValue(top), application), true
	case "URL":
		base, _ := c.get(1)
		return joinPaths(true, parentOf(textValue(r.file)), first), base.name == "import.meta.url" && r.file != ""
	case "cwd", "getcwd", "pwd":
		return textValue(r.cmd.Dir), true
	case "gettempdir", "tmpdir", "sys_get_temp_dir":
		return r.tempDir(), true
	}
	return unknown, false
}

// existence is true for a path that the process can see. That one is missing decides nothing, since the code may make it.
func (r *reader) existence(of value) value {
	if of.text != "" && r.run.Can(r.cmd.Abs(of.text), 0) && r.run.Can(path.Dir(r.cmd.Abs(of.text)), rootfs.Execute) {
		return value{text: "1", decided: true}
	}
	return unknown
}

func (r *reader) tempDir() value { return textValue(cmp.Or(r.cmd.Env["TMPDIR"], "/tmp")) }

// joinPaths does not clean, since ".." depends on links and a part may be unknown.
func joinPaths(absoluteRestarts bool, parts ...value) value {
	var joined string
	for i, part := range parts {
		if i == 0 || absoluteRestarts && strings.HasPrefix(part.text, "/") {
			joined = part.text
		} else {
			joined += "/" + part.text
		}
	}
	return textValue(joined)
}

func parentOf(v value) value {
	if at := strings.LastIndexByte(v.text, '/'); at > 0 {
		return textValue(v.text[:at])
	}
	if !startup.Known(v.text) {
		return unknown
	}
	return textValue(path.Dir(v.text))
}

var formatPlaceholder = regexp.MustCompile(`\{[^}]*\}|%[\w().-]*[sd]`)

func withoutPlaceholders(v value) value {
	return textValue(formatPlaceholder.ReplaceAllString(v.text, startup.Unknown))
}

// placeholders match an interpolated expression, which is their last group that is not empty.
var placeholders = map[Language]*regexp.Regexp{
	Python:     regexp.MustCompile(`\{([^{}]*)\}`),
	JavaScript: regexp.MustCompile(`\$\{([^{}]*)\}`),
	Ruby:       regexp.MustCompile(`#\{([^{}]*)\}`),
	Perl:       regexp.MustCompile(`(\$ENV\{[^{}]*\}|\$\w+(?:::\w+)?)|\$\{(\w+)\}`),
	PHP:        regexp.MustCompile(`\{(\$[^{}]*)\}|(\$\w+)`),
}

func (r *reader) interpolate(t token) value {
	if !t.interpolates || len(t.value) > maxValueLength {
		return textValue(t.value)
	}
	pattern := placeholders[r.language]
	return textValue(pattern.ReplaceAllStringFunc(t.value, func(placeholder string) string {
		code := strings.Join(pattern.FindStringSubmatch(placeholder)[1:], "")
		if r.language == Perl && !strings.HasPrefix(code, "$") {
			code = "$" + code
		}
		tokens := tokenize(r.language, code)
		for i := range tokens {
			tokens[i].index = t.index
		}
		return r.evaluate(tokens).text
	}))
}

var sqliteURL = regexp.MustCompile(`^(?:sqlite3?(?:\+\w+)?:///|(?i:dbi:SQLite:)(?:dbname=)?|(?:jdbc:)?sqlite3?:)([^?;]+)`)

// SQLitePath returns the file that a database URL names, if it is SQLite's and may be written.
func SQLitePath(url string) (string, bool) {
	match := sqliteURL.FindStringSubmatch(url)
	if match == nil || strings.Contains(url, ":memory:") || strings.Contains(url, "mode=ro") || strings.Trim(match[1], "/") == "" {
		return "", false
	}
	return match[1], true
}
