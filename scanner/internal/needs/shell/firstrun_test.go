package shell

import (
	"slices"
	"strconv"
	"testing"

	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

func TestFirstRunIsNotSkipped(t *testing.T) {
	expect(t, []scriptCase{
		{`if [ ! -d /closed/d ]; then mkdir -p /closed/d; echo seed > /closed/d/f; fi`, "true"},
		{`if [ ! -d /closed/d ]; then mkdir -p /closed/d && app; fi`, "true"},
		{`set -e; test -d /closed/d || (mkdir -p /closed/d; cp /open/conf /closed/d)`, "true"},
		{`[ -d /closed/d ] && exec app; mkdir -p /closed/d`, "true"},
		{`[ -d /closed/d ] || first=1; mkdir -p /closed/d`, "true"},
		{`mkdir -p /closed/d/e && chmod 700 /closed/d`, "true"},
		{`[ -f /closed/done ] || { app && touch /closed/done; }`, "true"},
		{`[ -f /closed/log ] || touch /closed/log`, "false"},
		{`[ -d /closed/d ] || { echo "making $(basename /closed/d)" >&2; /bin/mkdir /closed/d 2>/dev/null; }`, "false"},
		{`f() { [ -d $1 ] && return; mkdir -p $1; }; f /closed/d`, "false"},
		{`die() { exit 1; }; if [ ! -d /closed/d ]; then mkdir -p /closed/d || die; fi`, "false"},
		{`mkdir -p /closed/d`, "false"},
		{`set -e; mkdir -p /closed/d; tar -xf /open/conf -C /closed/d`, "true"},
		{`set -e; mkdir -p /closed/d; tar -xf /open/conf -C /closed/d --strip-components=1`, "false"},
		{`set -e; mkdir -p /d; tar -xf /open/conf -C /d`, "false"},
	}, start{}, func(f followed) string {
		return strconv.FormatBool(slices.ContainsFunc(f.Records, func(r startup.Record) bool { return r.Denied && r.Fresh }))
	})
}
