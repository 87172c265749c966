package heuristics

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/appcode"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// interpreter says how a language's command line names the code to run.
type interpreter struct {
	language appcode.Language
	name     *regexp.Regexp
	// inline flags give code, and valued flags take another value.
	inline, valued []string
}

var interpreters = []interpreter{
	{appcode.Python, regexp.MustCompile(`\b(?:python|pypy)[\d.]*\b`), []string{"-c"}, []string{"-W", "-X"}},
	{appcode.JavaScript, regexp.MustCompile(`\b(?:node|nodejs|bun)\b`), []string{"-e", "--eval", "-p"}, []string{"-r", "--require", "--import"}},
	{appcode.Ruby, regexp.MustCompile(`\bruby[\d.]*\b`), []string{"-e"}, []string{"-r", "-I", "-C"}},
	{appcode.Perl, regexp.MustCompile(`\bperl[\d.]*\b`), []string{"-e", "-E"}, []string{"-I"}},
	{appcode.PHP, regexp.MustCompile(`\bphp[\d.]*$|\bphp[\d.]*\s`), []string{"-r"}, []string{"-d", "-c", "-t", "-S"}},
}

// hosts load an application that their arguments or a convention name, and are not the application themselves.
var hosts = map[string]struct {
	language appcode.Language
	defaults []string
}{
	"gunicorn": {appcode.Python, nil}, "gunicorn3": {appcode.Python, nil}, "uvicorn": {appcode.Python, nil}, "hypercorn": {appcode.Python, nil},
	"daphne": {appcode.Python, nil}, "waitress-serve": {appcode.Python, nil}, "celery": {appcode.Python, nil}, "uwsgi": {appcode.Python, nil},
	"uwsgi_python3": {appcode.Python, nil}, "streamlit": {appcode.Python, nil}, "flask": {appcode.Python, []string{"app.py", "wsgi.py"}},
	"puma": {appcode.Ruby, []string{"config.ru"}}, "rackup": {appcode.Ruby, []string{"config.ru"}}, "unicorn": {appcode.Ruby, []string{"config.ru"}},
	"thin": {appcode.Ruby, []string{"config.ru"}}, "plackup": {appcode.Perl, []string{"app.psgi"}}, "starman": {appcode.Perl, []string{"app.psgi"}},
}

// interpreted reads the application that an interpreter, a host or a script runs. It reports whether cmd is one of those.
func (s *Reader) interpreted(cmd startup.Command, content []byte) bool {
	name := path.Base(cmd.Args[0])
	if _, ok := hosts[name]; ok {
		s.readHosted(cmd, name, cmd.Args[1:])
		return true
	}
	firstLine, _, _ := strings.Cut(string(content[:min(len(content), 200)]), "\n")
	for _, in := range interpreters {
		switch {
		case strings.HasPrefix(firstLine, "#!") && in.name.MatchString(firstLine):
			s.readScript(cmd, appcode.Script{Language: in.language, Path: cmd.Path}, cmd.Args[1:])
		case in.name.FindString(name) == name:
			s.readInterpreter(cmd, in)
		default:
			continue
		}
		return true
	}
	return false
}

func (s *Reader) readInterpreter(cmd startup.Command, in interpreter) {
	args := cmd.Args[1:]
	if in.language == appcode.Python {
		s.readUserPackages(cmd)
	}
	if at := slices.Index(args, "-S"); in.language == appcode.PHP && at >= 0 {
		s.readPHPServer(cmd, args)
	}
	for i := 0; i < len(args); i++ {
		hasValue := i+1 < len(args)
		switch arg := args[i]; {
		case slices.Contains(in.inline, arg) && hasValue:
			appcode.Read(s.run, cmd, appcode.Script{Language: in.language, Code: args[i+1]})
			return
		case in.language == appcode.Python && arg == "-m" && hasValue:
			s.readModule(cmd, args[i+1], args[i+2:])
			return
		case slices.Contains(in.valued, arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			script := cmd.Abs(arg)
			if _, isHost := hosts[path.Base(script)]; isHost {
				s.readHosted(cmd, path.Base(script), args[i+1:])
			} else if file := appcode.FirstFile(s.run, script, script+".js", script+"/index.js", script+"/__main__.py"); file != "" {
				s.readScript(cmd, appcode.Script{Language: in.language, Path: file}, args[i+1:])
			}
			return
		}
	}
}

// readScript reads an entry script. One that a package installed only calls into libraries, so it is as opaque as a binary.
func (s *Reader) readScript(cmd startup.Command, script appcode.Script, args []string, names ...string) {
	resolved := s.run.Resolve(script.Path)
	if s.repeats("script "+resolved, append([]string{""}, args...)) {
		return
	}
	result := appcode.Read(s.run, cmd, script)
	p := s.newProgram(cmd, append(names, path.Base(script.Path))...)
	p.cmd.Path = resolved
	if result.Installed || isPackaged(resolved) {
		s.run.NoteUnknown(resolved + " starts an application that no recipe describes")
		p.readAll(args)
		return
	}
	s.run.NoteUnknown("the libraries that " + resolved + " uses were not read")
	p.readNamedFiles()
	if result.WritesUnknown || result.ListensUnknown {
		p.readLeads(result, args)
	}
}

// readLeads is for a script with a write or a port that could not be followed.
// A setting that sounds like it, in the arguments, the environment or a config file that the code reads, is the best lead.
func (p *program) readLeads(result appcode.Result, args []string) {
	p.readFlags(args)
	for _, file := range result.Configs {
		p.readConfigs(file.Path, setting{evidence: file.Evidence})
	}
	if !result.WritesUnknown {
		for _, s := range p.settings {
			p.readPort(s)
		}
		return
	}
	p.readEnvironment(result.Variables...)
	p.weigh()
	p.readOwnDirectories()
}

// readNamedFiles needs the files that variables name, whichever library reads them.
func (p *program) readNamedFiles() {
	p.readEnvironment()
	for _, s := range p.settings {
		if s.variable != "" && path.IsAbs(s.values[0]) && appcode.FirstFile(p.run, s.values[0]) != "" {
			p.needs(s, startup.Need{Op: startup.Read, Path: s.values[0]})
		}
	}
	p.settings = nil
}

func isPackaged(script string) bool {
	return slices.ContainsFunc([]string{"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/share", "/opt/conda"}, func(dir string) bool {
		return rootfs.Within(script, dir)
	}) || strings.Contains(script, "/node_modules/") || strings.Contains(script, "env/bin/")
}

func (s *Reader) readModule(cmd startup.Command, module string, args []string) {
	roots := append(pythonRoots(cmd), appcode.SitePackages(s.run, cmd.Args[0])...)
	file := cmp.Or(appcode.PythonModule(s.run, module+".__main__", roots...), appcode.PythonModule(s.run, module, roots...))
	if _, isHost := hosts[module]; isHost {
		s.readHosted(cmd, module, args)
	} else if file != "" {
		s.readScript(cmd, appcode.Script{Language: appcode.Python, Path: file}, args, module)
	} else {
		s.run.NoteUnknown("the Python module " + module + " is an application that no recipe describes")
		s.newProgram(cmd, module).readAll(args)
	}
}

func pythonRoots(cmd startup.Command) []string {
	roots := []string{cmd.Dir}
	for root := range strings.SplitSeq(cmd.Env["PYTHONPATH"], ":") {
		roots = append(roots, cmd.Abs(root))
	}
	return roots
}

var applicationKey = regexp.MustCompile(`^(?:module|wsgi|wsgi file)$`)

// readHosted finds the application among a server's arguments: a file, or a Python module with an optional ":name".
func (s *Reader) readHosted(cmd startup.Command, name string, args []string) {
	host := hosts[name]
	if s.repeats("host "+name, append([]string{""}, args...)) {
		return
	}
	if host.language == appcode.Python {
		s.readUserPackages(cmd)
	}
	var configured []string
	if strings.HasPrefix(name, "uwsgi") || host.language != appcode.Python {
		p := s.newProgram(cmd, name)
		p.readFlags(args)
		for _, setting := range p.settings {
			if applicationKey.MatchString(setting.key) {
				configured = append(configured, setting.values[0])
			}
		}
		p.weigh()
		cmd.Dir = p.base
	}
	candidates := slices.Concat(args, configured, []string{cmd.Env["FLASK_APP"]}, host.defaults)
	for i, arg := range candidates {
		if flag, value, _ := strings.Cut(arg, "="); strings.HasPrefix(arg, "-") {
			if arg = value; (flag == "--chdir" || flag == "--app-dir") && value == "" && i+1 < len(candidates) {
				value = candidates[i+1]
			}
			if flag == "--chdir" || flag == "--app-dir" {
				cmd.Dir = path.Clean(cmd.Abs(value))
			}
		}
		target, callable, _ := strings.Cut(arg, ":")
		file := appcode.PythonModule(s.run, target, pythonRoots(cmd)...)
		if extension := path.Ext(target); extension == ".py" && !isConfigName(path.Base(target)) || extension == ".ru" || extension == ".psgi" {
			file = appcode.FirstFile(s.run, cmd.Abs(target))
		}
		if target != "" && file != "" {
			callable, _, _ = strings.Cut(callable, "(")
			entries := []string{callable, "application", "create_app", "make_app"}
			s.readScript(cmd, appcode.Script{Language: host.language, Path: file, Entries: entries}, nil)
			return
		}
	}
	s.run.NoteUnknown("the application that " + name + " loads was not found")
}

// readUserPackages needs what "pip install --user" put in the home of the image's user.
func (s *Reader) readUserPackages(cmd startup.Command) {
	home := s.run.Container.Own.Home
	for _, dir := range s.run.Glob(path.Join(home, ".local/lib/python3*/site-packages")) {
		if len(s.run.ReadDir(dir)) > 0 && cmd.Env["PYTHONUSERBASE"] == "" && !strings.Contains(cmd.Env["PYTHONPATH"], dir) {
			s.run.Need(cmd, startup.Need{
				Op: startup.Read, Path: path.Join(cmd.Env["HOME"], strings.TrimPrefix(dir, home)), Dir: true, Tree: true,
				Basis: startup.Code, Level: startup.Certain,
				Evidence: report.Evidence{Source: dir, Text: "holds packages that Python looks for under HOME"},
			})
		}
	}
}

// readPHPServer reads the port and the front page of "php -S".
func (s *Reader) readPHPServer(cmd startup.Command, args []string) {
	root := cmd.Dir
	for i, arg := range args[:len(args)-1] {
		switch arg {
		case "-S":
			s.newProgram(cmd).readPort(setting{key: "listen", values: []string{"0.0.0.0" + args[i+1][max(0, strings.LastIndexByte(args[i+1], ':')):]}})
		case "-t":
			root = cmd.Abs(args[i+1])
		}
	}
	s.readFrontPage(cmd, root)
}

func (s *Reader) readFrontPage(cmd startup.Command, root string) {
	if page := appcode.FirstFile(s.run, root+"/index.php", root+"/public/index.php"); page != "" {
		cmd.Dir, cmd.Level = path.Dir(page), min(cmd.Level, startup.Likely)
		s.readScript(cmd, appcode.Script{Language: appcode.PHP, Path: page}, nil)
	}
}

// Described reads what a recipe leaves open: the PHP application behind a web server.
func (s *Reader) Described(cmd startup.Command) {
	name := path.Base(cmd.Path)
	withModule := (name == "apache2" || name == "httpd") && len(s.run.Glob("/etc/apache2/mods-enabled/php*.load")) > 0
	if strings.HasPrefix(name, "php-fpm") || withModule {
		s.readFrontPage(cmd, "/var/www/html")
		s.readFrontPage(cmd, s.run.Container.WorkDir)
	}
}
