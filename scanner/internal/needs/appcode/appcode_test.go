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
		app("python3", "else of an unknown test", "if busy():\n    pass\nelse:"+write, data),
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
	scantest.Run(t, scantest.Errors, configured,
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

func FuzzReadInline(f *testing.F) {
	f.Add(uint8(0), "def f(a):\n  try:\n    open(f'{a}/{b[0]}' % x, mode='w')\n  except: pass\nfrom . import y as z")
	f.Add(uint8(1), "if (process.env.A) {\n  fs.mkdirSync(`${a.b}`, {recursive: true})\n}")
	f.Add(uint8(2), "File.open \"#{a}\", :mode => 'w' do |f|\nset :port, 80")
	f.Add(uint8(3), "open my $fh, '>', \"$ENV{A}/${b}\" or die;")
	container, err := platform.Setup(f.Context(), scantest.Load(f, ti.Image{Layers: []ti.Layer{ti.Base()}}), "", report.Pod{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, language uint8, code string) {
		run := startup.NewRun(t.Context(), container)
		appcode.ReadInline(run, startup.Command{Args: []string{"x"}, Dir: "/", Level: startup.Certain}, appcode.Language(language%5+1), code)
		for _, record := range run.Records() {
			if record.Level > startup.Likely || !startup.Known(record.Path) {
				t.Errorf("a guess must be on a known path and at most likely: %+v", record)
			}
		}
	})
}
