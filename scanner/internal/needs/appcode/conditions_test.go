package appcode_test

import (
	"fmt"
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"
	ti "github.com/uidready/uidready/testimages"
)

func TestSwitches(t *testing.T) {
	const py, js = "open('data/x', 'w')", "fs.writeFileSync('data/x', '')"
	scantest.Run(t, scantest.Errors,
		app("python3", "constant", "DEBUG = False\nif DEBUG: "+py),
		app("python3", "constant that is on", "DEBUG = True\nif DEBUG: "+py, data),
		app("python3", "no constant", "def f():\n  global on\n  on = True\non = False\nif on: "+py),
		app("python3", "compared before", "D = os.getenv('D', 'no').lower() == 'yes'\nif D: "+py),
		app("python3", "among", "if os.getenv('D', 'no') in ('1', 'yes'): "+py),
		app("python3", "not among", "if os.getenv('D', 'no') not in ['1', 'yes']: "+py, data),
		app("python3", "is not None", "if os.getenv('D') is not None: "+py),
		app("python3", "and", "if busy() and os.getenv('D'): "+py),
		app("python3", "and, negated", "if not os.getenv('D') and os.getenv('SPOOL'): "+py, data),
		app("python3", "one of two", "f = "+py+" if os.getenv('D') else None"),
		app("python3", "the other of two", "f = None if os.getenv('D') else "+py, data),
		app("node", "compared before", "const dev = process.env.SPOOL !== '/spool';\nif (dev) { "+js+" }"),
		app("node", "a default compared", "if ((process.env.D || 'no') === 'yes') { "+js+" }"),
		app("node", "another case", "switch (process.env.SPOOL) { case 'a': "+js+"; break; default: f() }"),
		app("node", "this case", "switch (process.env.SPOOL) { case 'a': break; case '/spool': "+js+" }", data),
		app("node", "and", "process.env.D && "+js),
		app("node", "and, set", "process.env.SPOOL && "+js, data),
		app("node", "one of two", "const a = process.env.D ? "+js+" : 0;"),
		app("node", "the other of two", "const a = process.env.D ? 0 : "+js, data),
		app("python3", "another system", "if sys.platform == 'win32': "+py),
		app("python3", "this system", "if os.name != 'nt': "+py, data),
		app("python3", "a command that is not given", "if len(sys.argv) > 1 and sys.argv[1] == 'init': "+py),
		app("python3", "chosen by a variable", "if os.getenv('SPOOL'):\n  d = '/tmp/x'\nelse:\n  d = 'data/x'\nopen(d, 'w')"),
		app("python3", "the first is chosen", "if os.getenv('SPOOL'):\n  d = 'data/x'\nelse:\n  d = '/tmp/x'\nopen(d, 'w')", data),
		app("python3", "an open choice", "if os.getuid():\n  p = 8080\nelse:\n  p = 80\napp.run(port=p)"),
		app("python3", "settings for development", "class DevelopmentConfig:\n  URI = 'sqlite:///a.db'\nclass Live:\n  URI = os.getenv('DB')"),
		app("node", "as the main script", "if (require.main === module) {} else { "+js+" }"),
		app("python3", "after a crash", "try:\n  serve()\nexcept Exception:\n  "+py),
		app("node", "after a crash", "process.on('uncaughtException', e => { "+js+" });"),
		app("node", "on a request", "server.on('request', e => { "+js+" });", data),
		app("python3", "in another directory", "os.chdir('/tmp')\n"+py),
		app("python3", "in a closed directory", "os.chdir('data')\nos.mkdir('x')", data),
		app("python3", "a handler in a dictionary", "LOGGING = {'handlers': {'f': {'class': 'logging.FileHandler', 'filename': 'data/x'}}}", data),
	)
}

func TestEnvironment(t *testing.T) {
	const write, settings = "\nopen(os.getenv('D', 'data') + '/x', 'w')", "class S(BaseSettings):\n  %s: str = 'data'\nopen(S().%[1]s + '/x', 'w')"
	withDotenv := func(c scantest.Case) scantest.Case {
		c.Files = append(c.Files, ti.File("/app/.env", 0o644, "D=/tmp\n"))
		return c
	}
	scantest.Run(t, scantest.Errors,
		withDotenv(app("python3", "a .env file", "load_dotenv()"+write)),
		withDotenv(app("python3", "one that is not loaded", write, data)),
		app("python3", "a default", "os.environ.setdefault('D', '/tmp')"+write),
		app("python3", "set", "os.environ['D'] = '/tmp'"+write),
		app("python3", "absent", "if 'D' in os.environ:\n  open('data/x', 'w')"),
		app("python3", "present", "if 'SPOOL' in os.environ:\n  open('data/x', 'w')", data),
		app("python3", "a setting that is given", fmt.Sprintf(settings, "spool")),
		app("python3", "one that is not", fmt.Sprintf(settings, "out"), data),
		app("node", "taken apart", "const { SPOOL: dir = 'data', PORT = 80 } = process.env;\nfs.writeFileSync(dir + '/x', ''); app.listen(PORT)", port),
	)
}

func TestPlaces(t *testing.T) {
	scantest.Run(t, scantest.Errors,
		app("python3", "platformdirs", "os.makedirs(user_cache_dir('a'), exist_ok=True)", "error unwritable-path /.cache"),
		app("python3", "dbm", "dbm.open('data/x', 'c')", data),
		app("python3", "an archive", "archive.extractall('data')", data),
		app("node", "beside a module", "fs.writeFileSync(new URL('./data/x', import.meta.url), '')", data),
	)
}

func TestLaunchers(t *testing.T) {
	const launch = "\nline += ['data/x'] + sys.argv[1:]\nos.execvp(line[0], line)"
	withTouch := func(c scantest.Case) scantest.Case {
		c.Files = append(c.Files, ti.Program("/usr/bin/touch"))
		return c
	}
	scantest.Run(t, scantest.Errors,
		withTouch(app("python3", "a line that is built up", "line = []\nif os.getenv('D'):\n  line.append('echo')\nline.append('touch')"+launch, data)),
		withTouch(app("python3", "an open start", "line = []\nif busy():\n  line.append('echo')\nline.append('touch')"+launch)),
		app("python3", "a key", "context.load_cert_chain('shop.db', 'private.txt')", "error unreadable-path /app/private.txt"),
	)
}
