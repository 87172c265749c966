package appcode_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/appcode"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/internal/platform"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	ti "github.com/uidready/uidready/testimages"
)

// app is a root image that runs /app/main with an interpreter, beside a closed /app/data and an open /spool.
func app(interpreter, name, code string, want ...string) scantest.Case {
	return scantest.Case{
		Name:  interpreter + " " + name,
		Image: ti.Image{User: "0", WorkingDir: "/app", Env: []string{"SPOOL=/spool"}, Cmd: []string{"/opt/" + interpreter, "main"}},
		Files: []ti.Entry{
			ti.Program("/opt/" + interpreter), ti.Dir("/app", 0o755), ti.Dir("/app/data", 0o755), ti.Dir("/spool", 0o775),
			ti.File("/app/main", 0o644, code), ti.File("/app/private.txt", 0o600, "a b"), ti.File("/app/shop.db", 0o644, "\x00"),
			ti.File("/app/store.py", 0o644, "open('data/x', 'w')\n"), ti.File("/app/store.js", 0o644, "fs.writeFileSync('data/x', '')\n"),
		},
		Want: want,
	}
}

const (
	data = "error unwritable-path /app/data"
	port = "error privileged-port 80"
)

func TestPython(t *testing.T) {
	scantest.Run(t, scantest.Errors,
		app("python3", "open", `with open("data/out.txt", "w") as f: pass`, data),
		app("python3", "read", "open('private.txt').read()\nopen('data/in.txt', 'rb')", "error unreadable-path /app/private.txt"),
		app("python3", "pathlib", "BASE = Path(__file__).resolve().parent\n(BASE / 'data' / f'{name}.json').write_text('')", data),
		app("python3", "default of a variable", "D = os.environ.get('OUT', '/app/data')\nopen(os.path.join(D, 'x'), mode='a')", data),
		app("python3", "variable that is set", "D = os.getenv('SPOOL', '/app/data')\nopen(os.path.join(D, 'x'), 'w')"),
		app("python3", "constant below its use", "def main():\n    open(OUT, 'w')\nOUT = 'data/x'\nmain()", data),
		app("python3", "home", "os.makedirs(os.path.expanduser('~/.cache/a'), exist_ok=True)", "error unwritable-path /.cache"),
		app("python3", "swallowed", "try:\n    open('data/x', 'w')\nexcept OSError:\n    pass"),
		app("python3", "raised again", "try:\n    open('data/x', 'w')\nexcept OSError:\n    raise", data),
		app("python3", "another failure caught", "try:\n    open('data/x', 'w')\nexcept ValueError:\n    pass", data),
		app("python3", "behind an unset variable", "if os.environ.get('DEBUG'):\n    open('data/x', 'w')"),
		app("python3", "never called", "def export():\n    open('data/x', 'w')"),
		app("python3", "comment and docstring", "# open('data/x', 'w')\n\"\"\"\nopen('data/x', 'w')\n\"\"\""),
		app("python3", "import", "import os, store", data),
		app("python3", "path passed on", "DATA_DIR = '/app/data'\ndef save(d):\n    open(d + '/x', 'w')\nsave(DATA_DIR)", data),
		app("python3", "database only read", "sqlite3.connect('shop.db').execute('SELECT 1')"),
		app("python3", "database written", "sqlite3.connect('shop.db').execute('INSERT INTO t VALUES (1)')", "error unwritable-path /app"),
		app("python3", "port", "if __name__ == '__main__':\n    HTTPServer(('', 80), H).serve_forever()", port),
		app("python3", "backlog", "s.bind(('', 8080))\ns.listen(5)"),
		app("python3", "setuid", "os.setuid(33)", "error needs-root"),
		app("python3", "setuid as root only", "if os.getuid() == 0:\n    os.setuid(33)"),
	)
}

func TestJavaScript(t *testing.T) {
	scantest.Run(t, scantest.Errors,
		app("node", "callback", "const dir = process.env.OUT || path.join(__dirname, 'data');\n"+
			"http.createServer((req, res) => {\n  fs.appendFileSync(`${dir}/${req.url}`, '');\n}).listen(8080);", data),
		app("node", "variable that is set", "const dir = process.env.SPOOL ?? 'data';\nfs.writeFileSync(dir + '/x', '');"),
		app("node", "swallowed", "try {\n  fs.writeFileSync('data/x', '');\n} catch (e) {\n  console.warn(e);\n}"),
		app("node", "in a handler", "try {\n  read();\n} catch {\n  await fs.writeFile('data/x', '');\n}", data),
		app("node", "response", "res.write('data/x'); 'a'.replace('a', 'data/x'); // fs.writeFileSync('data/x')"),
		app("node", "require", "const store = require('./store');", data),
		app("node", "port", "app.listen(process.env.PORT || 80, () => {});", port),
	)
}

func TestRubyPerlAndPHP(t *testing.T) {
	scantest.Run(t, scantest.Errors,
		app("ruby", "write", "DIR = ENV.fetch('OUT', File.join(__dir__, 'data'))\nFile.write(\"#{DIR}/x\", '')", data),
		app("ruby", "no parentheses", "File.open 'data/x', 'a' do |f|\nend", data),
		app("ruby", "logger", "log = Logger.new('data/app.log')\nother = Logger.new($stdout)", data),
		app("ruby", "rescued", "begin\n  File.write('data/x', '')\nrescue Errno::EACCES\n  warn 'no'\nend"),
		app("ruby", "port", "WEBrick::HTTPServer.new(:Port => 80).start", port),
		app("perl", "open", "my $dir = $ENV{OUT} // '/app/data';\nopen(my $fh, '>>', \"$dir/x\") or die;", data),
		app("perl", "no parentheses", "open my $fh, '>', 'data/x' or die;", data),
		app("perl", "read", "open(my $fh, '<', 'data/x') or die;"),
		app("php", "write", "<?php\n$f = __DIR__ . '/data/x';\nfile_put_contents($f, '');", data),
		app("php", "variable that is set", "<?php\n$d = getenv('SPOOL') ?: 'data';\nfopen(\"$d/x\", 'w');"),
		app("php", "silenced", "<?php\n@file_put_contents('data/x', '');"),
	)
}

func TestConditions(t *testing.T) {
	const write = "\n    open('data/x', 'w')"
	scantest.Run(t, scantest.Errors,
		app("python3", "made in advance", "if not os.path.exists('shop.db'):"+write),
		app("python3", "not made in advance", "if not os.path.exists('other.db'):"+write, data),
		app("python3", "else of a true test", "if os.getenv('SPOOL'):\n    pass\nelse:"+write),
		app("python3", "else of a false test", "if os.getenv('DEBUG'):\n    pass\nelse:"+write, data),
		app("python3", "else of an unknown test", "if busy():\n    pass\nelse:"+write),
		app("python3", "unequal", "if os.getenv('MODE', 'Memory').lower() != 'memory':"+write),
		app("node", "made in advance", "if (!fs.existsSync('shop.db')) {\n  fs.writeFileSync('data/x', '');\n}"),
		app("node", "else", "if (process.env.SPOOL) {\n  send();\n} else {\n  fs.writeFileSync('data/x', '');\n}"),
		app("ruby", "unless", "File.write('data/x', '') unless File.exist?('shop.db')"),
		app("perl", "file test", "unless (-e 'shop.db') {\n  open(my $fh, '>', 'data/x');\n}"),
	)
}

func TestLibraryWrites(t *testing.T) {
	configured := app("node", "port from a config file", "const config = require('./config.json');\napp.listen(config.port);", port)
	configured.Files = append(configured.Files, ti.File("/app/config.json", 0o644, `{"port": 80, "dataDir": "/app/data"}`))
	byVariable := app("python3", "path from a variable, by an unknown way", "open(tidy(os.getenv('UPLOAD_DIR')), 'w')", data)
	byVariable.Image.Env = []string{"UPLOAD_DIR=/app/data"}
	scantest.Run(t, scantest.Errors, configured, byVariable,
		app("php", "database URL", "<?php\n$db = new PDO('sqlite:' . __DIR__ . '/data/a.db');", data),
		app("python3", "upload", "upload.save(os.path.join('data', name))", data),
		app("python3", "record", "record.save('now')"),
		app("python3", "chown", "os.chown('/spool', 33, 33)", "error needs-root"),
		app("node", "log transport", "new winston.transports.File({ filename: 'data/a.log' });", data),
	)
}

func TestFailureAsValue(t *testing.T) {
	const open = "if (open(my $fh, '>', 'data/x')) {\n  print $fh 1;\n}"
	scantest.Run(t, scantest.Errors,
		app("node", "callback logs", "fs.writeFile('data/x', '', (err) => {\n  if (err) console.warn(err);\n});\nprocess.exit();"),
		app("node", "callback throws", "fs.writeFile('data/x', '', (err) => {\n  if (err) throw err;\n});", data),
		app("node", "callback answers", "fs.writeFile('data/x', '', err => res.end(err ? 'no' : 'ok'));", data),
		app("perl", "tested open", open),
		app("perl", "else warns", open+" else {\n  warn $!;\n}"),
		app("perl", "else dies", open+"\nelse {\n  die $!;\n}", data),
		app("php", "else tells the visitor", "<?php\nif (file_put_contents('data/x', '')) {\n  echo 'ok';\n} else {\n  echo 'no';\n}", data),
	)
}

func TestArguments(t *testing.T) {
	const write = "\n    open('data/x', 'w')"
	const parsed = "p.add_argument('-e', '--export', action='store_true')\nargs = p.parse_args()\nif args.export:" + write
	given := func(c scantest.Case) scantest.Case {
		c.Image.Cmd = append(c.Image.Cmd, "--export")
		return c
	}
	scantest.Run(t, scantest.Errors,
		app("python3", "not given", "if '--export' in sys.argv:"+write),
		given(app("python3", "given", "if '--export' in sys.argv:"+write, data)),
		app("python3", "switch off", parsed),
		given(app("python3", "switch on", parsed, data)),
		app("node", "not given", "if (process.argv.includes('--export')) {\n  fs.writeFileSync('data/x', '');\n}"),
		app("ruby", "unless given", "File.write('data/x', '') unless ARGV.include?('--dry-run')", data),
	)
}

func TestOpenFlags(t *testing.T) {
	scantest.Run(t, scantest.Errors,
		app("ruby", "create", "File.open('data/x', File::RDWR | File::CREAT, 0o644)", data),
		app("ruby", "read", "File.open('data/x', File::RDONLY)"),
		app("python3", "create", "os.open('data/x', os.O_CREAT | os.O_WRONLY)", data),
		app("perl", "create", "sysopen(my $fh, 'data/x', O_WRONLY | O_CREAT) or die;", data),
	)
}

func TestBlocks(t *testing.T) {
	const write = "fs.writeFileSync('data/x', '');"
	scantest.Run(t, scantest.Errors,
		app("node", "attempt in one line", "try { "+write+" } catch (e) {}"),
		app("node", "after an attempt", "try { read(); } catch (e) {}\n  "+write, data),
		app("node", "no indentation", "if (process.env.DEBUG)\n{\n"+write+"\n}"),
		app("node", "no braces", "if (process.env.DEBUG)\n"+write),
		app("node", "after no braces", "if (process.env.DEBUG) log()\n"+write, data),
		app("node", "else if", "if (process.env.SPOOL) { a() } else if (b) { c() } else { "+write+" }"),
		app("node", "bracket in a pattern", "try { s.split(/[({]/); "+write+" } catch {}"),
		app("node", "promise", "fs.promises.writeFile('data/x', '')\n.catch(e => console.warn(e));"),
		app("python3", "one line", "try: open('data/x', 'w')\nexcept OSError: pass"),
		app("python3", "wrapped call", "try:\n    f = g(\n1,\nopen('data/x', 'w'))\nexcept OSError:\n    pass"),
		app("python3", "early return", "def f():\n  if not os.getenv('DEBUG'):\n    return\n  open('data/x', 'w')\nf()"),
		app("ruby", "one line", "begin; File.write('data/x', ''); rescue => e; warn e; end"),
		app("ruby", "rescue of a method", "def f\n[1].each do |a|\nFile.write('data/x', '')\nend\nrescue\nend\nf"),
		app("ruby", "modifier", "File.write('data/x', '') rescue nil"),
		app("ruby", "after a here-document", "if ENV['DEBUG']\nputs <<~TEXT\nif so\nTEXT\nend\nFile.write('data/x', '')", data),
		app("perl", "eval", "eval { open(my $f, '>', 'data/x') or die; };\nprint 1;"),
		app("perl", "eval passed on", "eval { open(my $f, '>', 'data/x') or die; };\ndie $@ if $@;", data),
		app("perl", "modifier", "open(my $f, '>', 'data/x')\nif $ENV{DEBUG};"),
		app("perl", "or warn", "open(my $f, '>', 'data/x')\nor warn 'no';"),
		app("php", "endif", "<?php if (getenv('DEBUG')): fopen('data/x', 'w'); endif;"),
	)
}

func TestFunctions(t *testing.T) {
	const body = "():\n    open('data/x', 'w').write('')\n"
	const method = "(self):\n    open('data/x', 'w')\nserve(Handler)"
	const write = "fs.writeFileSync('data/x', '')"
	scantest.Run(t, scantest.Errors,
		app("python3", "main that nothing calls", "def main"+body),
		app("python3", "name of a method", "def write"+body+"sys.stdout.write('write')"),
		app("python3", "called by dead code", "def a"+body+"def b():\n    a()\n    b()"),
		app("python3", "called in an attempt", "def a"+body+"try:\n    a()\nexcept OSError:\n    pass"),
		app("python3", "registered", "@app.route('/')\ndef a"+body, data),
		app("python3", "passed on", "def a"+body+"Thread(target=a)", data),
		app("python3", "hook", "class Handler(Base):\n  def do_POST"+method, data),
		app("python3", "other method", "class Handler(Base):\n  def export"+method),
		app("python3", "parameter hides a name", "p = 'data/x'\ndef a(p):\n    open(p, 'w')\na('/spool/x')"),
		app("python3", "name after it was hidden", "p = 'data/x'\ndef a(p):\n    pass\na('/spool/x')\nopen(p, 'w')", data),
		app("node", "exported", "const a = () => "+write+";\nfunction b() { "+write+" }\nmodule.exports = { a, b };"),
		app("node", "handler", "const a = async (req) => { "+write+" };\napp.get('/', a);", data),
		app("python3", "default of a parameter", "def a(p='data/x'):\n    open(p, 'w')\na()", data),
		app("python3", "constructor", "class A:\n  def __init__(self, p):\n    self.p = p\n  def go(self):\n    open(self.p, 'w')\nA('data/x').go()", data),
		app("ruby", "constructor", "class A\ndef initialize(p)\n@p = p\nend\ndef go\nFile.write(@p, '')\nend\nend\nA.new('data/x').go", data),
		app("ruby", "unused", "def a\nFile.write('data/x', '')\nend"),
		app("perl", "unused", "sub a { open(my $f, '>', 'data/x') or die; }"),
		app("php", "called", "<?php function a(string $d) { fopen(\"$d/x\", 'w'); } a('data');", data),
	)
}

func TestOwnership(t *testing.T) {
	shared := func(interpreter, name, code string, want ...string) scantest.Case {
		c := app(interpreter, name, code, want...)
		c.Files = append(c.Files, ti.File("/spool/a", 0o664, "a b"), ti.Program("/usr/bin/git"), ti.File("/app/.git/HEAD", 0o644, "a b"))
		return c
	}
	const refused = "error owner-required /app"
	trusted := shared("python3", "safe directory", "import git\ngit.Repo()")
	trusted.Files = append(trusted.Files, ti.File("/etc/gitconfig", 0o644, "[safe]\ndirectory = /app\n"))
	scantest.Run(t, scantest.Rule("owner-required"), trusted,
		shared("python3", "git library", "import git\ngit.Repo('/app').head.commit", refused),
		shared("python3", "git process", "subprocess.run(['git', 'describe'], check=True)", refused),
		shared("python3", "git process that may fail", "subprocess.run(['git', 'describe'])", "warning owner-required /app"),
		shared("python3", "git elsewhere", "subprocess.check_output(['git', 'describe'], cwd='/spool')"),
		shared("node", "git in a shell", "execSync('git rev-parse HEAD')", refused),
		shared("node", "git library", "const git = require('simple-git')", "warning owner-required /app"),
		shared("python3", "tree", "shutil.copytree('data', '/spool', dirs_exist_ok=True)", "error owner-required /spool"),
		shared("python3", "file with its mode", "shutil.copy('data/a', '/spool')", "error owner-required /spool/a"),
		shared("python3", "new file", "shutil.copy2('data/b', '/spool')"),
		shared("python3", "contents", "shutil.copyfile('data/a', '/spool/a')"),
	)
	scantest.Run(t, scantest.Rule("needs-root"),
		app("python3", "one user only", "if getpass.getuser() != 'shop':\n    sys.exit(1)", "warning needs-root"),
		app("python3", "any user but root", "if os.getuid() == 0:\n    sys.exit(1)"),
	)
}

func TestInstalledPackage(t *testing.T) {
	const site = "/usr/lib/python3/dist-packages/shop"
	const write = "(files(__package__) / 'ui.json').open('w')"
	for body, want := range map[string][]string{
		"with " + write + " as f: pass": {"error unwritable-path " + site + "/ui.json"}, "if args.ui: " + write: nil, "if args.quiet: return\n  " + write: nil,
	} {
		scantest.Run(t, scantest.Errors, scantest.Case{
			Name: body, Image: ti.Image{User: "0", Cmd: []string{"/usr/bin/shop"}}, Want: want,
			Files: []ti.Entry{
				ti.Program("/usr/bin/python3"), ti.File("/usr/bin/shop", 0o755, "#!/usr/bin/python3\nfrom shop.cli import run\nsys.exit(run())\n"),
				ti.File(site+"/cli.py", 0o644, "def run():\n  "+body), ti.File(site+"/ui.json", 0o644, "{}"),
			},
		})
	}
}

func FuzzReadInline(f *testing.F) {
	f.Add(uint8(0), "def f(a):\n  try:\n    open(f'{a}/{b[0]}' % x, mode='w')\n  except: pass\nfrom . import y as z")
	f.Add(uint8(1), "if (process.env.A) {\n  fs.mkdirSync(`${a.b}`, {recursive: true})\n}")
	f.Add(uint8(2), "File.open \"#{a}\", :mode => 'w' do |f|\nset :port, 80")
	f.Add(uint8(3), "open my $fh, '>', \"$ENV{A}/${b}\" or die;")
	f.Add(uint8(3), "if({mkdir()0}")
	f.Add(uint8(4), "class A { function __construct(int $a = 1) { if (copy($a, $b)): else: endif; } } new A(<<<X\nX);")
	f.Add(uint8(2), "class A\ndef self.b(c = 1)\nsystem('a') unless d rescue e\nend end")
	f.Add(uint8(0), "@a.b\nasync def c(d=1):\n if e: return\n os.mkdir(d)\nclass F:\n def __init__(self): c()")
	f.Add(uint8(1), "const a = async (b) => fs.mkdir(b).catch(e => /c/); if (d) a(); else if (e) {}")
	container, err := platform.Setup(f.Context(), scantest.Load(f, ti.Image{Layers: []ti.Layer{ti.Base()}}), "", report.Pod{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, language uint8, code string) {
		run := startup.NewRun(t.Context(), container)
		run.Start = func(startup.Command) {}
		appcode.Read(run, startup.Command{Args: []string{"x"}, Dir: "/", Level: startup.Certain}, appcode.Script{Language: appcode.Language(language%5 + 1), Code: code})
		for _, record := range run.Records() {
			if record.Level > startup.Likely || !startup.Known(record.Path) {
				t.Errorf("a guess must be on a known path and at most likely: %+v", record)
			}
		}
	})
}
