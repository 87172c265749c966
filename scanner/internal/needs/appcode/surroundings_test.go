package appcode_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"
)

func TestOnlyWhatIsSurelyReached(t *testing.T) {
	const py, js, rb = "open('data/x', 'w')", "fs.writeFileSync('data/x', '')", "File.write('data/x', '')"
	scantest.Run(t, scantest.Errors,
		app("python3", "an open test", "if config.audit: "+py),
		app("python3", "a visitor's choice", "@app.route('/')\ndef a():\n  if request.method == 'POST': "+py, data),
		app("python3", "after an open return", "def a():\n  if quiet(): return\n  "+py+"\na()"),
		app("python3", "after an open exit", "if done():\n  sys.exit(0)\n"+py),
		app("python3", "after a failure", "if bad():\n  sys.exit(1)\n"+py, data),
		app("python3", "a loop that may be empty", "for a in failed: "+py),
		app("python3", "a loop over a list", "for a in ['b']: "+py, data),
		app("python3", "an endless loop", "while True: "+py, data),
		app("python3", "a case", "match sink:\n  case 'file':\n    "+py),
		app("python3", "passed around", "def a(): "+py+"\nparser.set_defaults(func=a)"),
		app("python3", "in a table", "class A:\n  def __init__(self): "+py+"\nKINDS = {'a': A}"),
		app("python3", "a method of an unused class", "class A:\n  def start(self): "+py+"\nthread.start()"),
		app("python3", "a command", "@app.command()\ndef a(): "+py),
		app("node", "a default case", "switch (kind) { case 'a': break; default: "+js+" }"),
		app("node", "on a signal", "process.on('SIGUSR2', function () { "+js+" });"),
		app("node", "in a table", "const all = { a: () => "+js+" };"),
		app("node", "called at once", "(async () => { "+js+" })();", data),
		app("python3", "an open import", "if config.disk:\n  import store"),
		app("python3", "an import that nothing comes to", "def a():\n  import store"),
		app("python3", "wrapped", "def safely(f): pass\n@safely\ndef a(): "+py+"\na()"),
		app("python3", "turned away", "@app.post('/')\ndef a():\n  if not os.getenv('D'): abort(403)\n  "+py),
		app("node", "a visitor and a setting", "if (config.trace && req.body) { "+js+" }"),
		app("node", "an open alternative", "config.quiet || "+js),
		app("node", "caught by the caller", "async function a() { "+js+" }\na().catch(e => console.warn(e));"),
		app("ruby", "a block in braces", "names.each { |a| "+rb+" }"),
		app("python3", "a route's parameter", "@app.post('/')\ndef a(name):\n  if not name: return\n  "+py, data),
		app("node", "taken from a request", "app.post('/', (req) => {\nconst { a } = req.body;\nif (!a) return;\n"+js+" });", data),
		app("php", "a form", "<?php if ($_SERVER['REQUEST_METHOD'] === 'POST') { fopen('data/x', 'w'); }", data),
		app("python3", "a loop with a switch", "on = True\nwhile on: "+py, data),
		app("python3", "a file that is not there", "if os.path.exists('old.db'): "+py),
		app("ruby", "a task", "task :dump do\n"+rb+"\nend"),
		app("ruby", "a route", "post '/' do\n"+rb+"\nend", data),
	)
	scantest.Run(t, scantest.Rule("unwritable-path"), app("python3", "still a warning", "if config.audit: "+py,
		"warning unwritable-path /", "warning unwritable-path /app", "warning unwritable-path /app/data"))
}

func TestOnlyPathsThatAreSurelyKnown(t *testing.T) {
	const key, write = "app.config['D'] = 'data/x'\n", "open(app.config['D'], 'w')"
	scantest.Run(t, scantest.Errors,
		app("python3", "a key", key+write, data),
		app("python3", "a key that a call may change", key+"app.config.from_envvar('A')\n"+write),
		app("python3", "an open assignment", "d = '/tmp/x'\nif busy():\n  d = 'data/x'\nopen(d, 'w')"),
		app("python3", "overridden", "class A:\n  D = 'data/x'\n  def go(self): open(self.D, 'w')\nclass B(A):\n  D = '/tmp/x'\nB().go()"),
		app("python3", "spread arguments", "def a(p='data/x'): open(p, 'w')\na(**options)"),
		app("python3", "a setting below the application", "open(os.path.join('/app', setting()), 'w')"),
		app("python3", "a name that is partly known", "os.chdir('/tmp')\nopen(f'report-{day}', 'w')"),
		app("python3", "a field that is given", "class C:\n  d = 'data/x'\nc = C(d=e)\nopen(c.d, 'w')"),
		app("python3", "a revised dictionary", "DB = {'a': {'NAME': 'data/a.sqlite3'}}\nDB['a'] = other()"),
		app("node", "a default in a pattern", "function a({ d = 'data/x' }) { fs.writeFileSync(d, '') }\na({ d: e });"),
		app("php", "defined before", "<?php define('D', '/tmp'); defined('D') or define('D', 'data'); fopen(D . '/x', 'w');"),
		app("perl", "a reference", "my $d = 'data/x';\nGetOptions('d=s' => \\$d);\nopen(my $f, '>', $d) or die;"),
	)
}
