package appcode_test

import (
	"testing"

	"github.com/uidready/uidready/scanner/internal/scantest"
)

func TestSwitches(t *testing.T) {
	const py, js = "open('data/x', 'w')", "fs.writeFileSync('data/x', '')"
	scantest.Run(t, scantest.Errors,
		app("python3", "constant", "DEBUG = False\nif DEBUG: "+py),
		app("python3", "constant that is on", "DEBUG = True\nif DEBUG: "+py, data),
		app("python3", "no constant", "def f():\n  global on\n  on = True\non = False\nif on: "+py, data),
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
		app("node", "and", "process.env.D && "+js),
		app("node", "and, set", "process.env.SPOOL && "+js, data),
		app("node", "one of two", "const a = process.env.D ? "+js+" : 0;"),
		app("node", "the other of two", "const a = process.env.D ? 0 : "+js, data),
		app("python3", "after a crash", "try:\n  serve()\nexcept Exception:\n  "+py),
		app("node", "after a crash", "process.on('uncaughtException', e => { "+js+" });"),
		app("node", "on a request", "server.on('request', e => { "+js+" });", data),
		app("python3", "in another directory", "os.chdir('/tmp')\n"+py),
		app("python3", "in a closed directory", "os.chdir('data')\nos.mkdir('x')", data),
		app("python3", "a handler in a dictionary", "LOGGING = {'handlers': {'f': {'class': 'logging.FileHandler', 'filename': 'data/x'}}}", data),
	)
}
