package programs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"github.com/uidready/uidready/layers/rootfs"
	"github.com/uidready/uidready/scanner/internal/needs/shell/process"
	"github.com/uidready/uidready/scanner/internal/needs/shell/text"
)

func (f *finder) test(primary, value string) text.Truth {
	switch primary {
	case "-name":
		return f.p.Match(value, path.Base(f.name), 0)
	case "-iname":
		return f.p.Match(value, path.Base(f.name), pattern.NoGlobCase)
	case "-path", "-wholename":
		return f.p.Match(value, f.name, 0)
	case "-ipath":
		return f.p.Match(value, f.name, pattern.NoGlobCase)
	case "-regex", "-iregex":
		return f.matchesRegexp(value, primary == "-iregex")
	case "-empty":
		if f.entry.Type == rootfs.Dir {
			return text.Is(len(f.p.Run.ReadDir(f.p.Abs(f.name))) == 0)
		}
		return text.Is(f.entry.Type == rootfs.File && f.entry.Size == 0)
	case "-perm":
		return hasMode(f.entry.Mode, value)
	case "-type":
		letter := map[rootfs.Type]string{rootfs.File: "f", rootfs.Dir: "d", rootfs.Symlink: "l"}[f.entry.Type]
		return text.Is(letter != "" && strings.Contains(value, letter))
	case "-user", "-uid":
		return text.Equal(process.IDOf(value, f.p.FindUser), process.Decimal(f.entry.UID))
	case "-group", "-gid":
		return text.Equal(process.IDOf(value, f.p.FindGroup), process.Decimal(f.entry.GID))
	case "-executable", "-writable", "-readable":
		access := map[string]rootfs.Access{"-executable": rootfs.Execute, "-writable": rootfs.Write, "-readable": rootfs.Read}
		return text.Is(f.p.Run.Can(f.p.Abs(f.name), access[primary]))
	}
	return text.Maybe
}

// matchesRegexp is -regex. Unless told otherwise, GNU find takes + and ? as Emacs does, and BusyBox as grep does.
func (f *finder) matchesRegexp(expr string, ignoreCase bool) text.Truth {
	dialect := ""
	if i := slices.Index(f.words, "-regextype"); i >= 0 && i+1 < len(f.words) {
		dialect = f.words[i+1]
	}
	if (dialect == "" || dialect == "emacs") && !f.p.isApplet("find") {
		expr = emacsOperator.ReplaceAllStringFunc(expr, func(s string) string {
			return cmp.Or(map[string]string{"+": `\+`, "?": `\?`, `\+`: "+", `\?`: "?"}[s], s)
		})
	}
	re := text.Regexp(expr, strings.HasSuffix(dialect, "extended") || strings.HasSuffix(dialect, "egrep") || strings.HasSuffix(dialect, "awk"), ignoreCase)
	if re == nil || !f.p.Spend(process.PatternCost+8*len(expr)) {
		return text.Maybe
	}
	re.Longest()
	return text.Is(re.FindString(f.name) == f.name)
}

var emacsOperator = regexp.MustCompile(`\\.|\[[^\]]+\]|[+?]`)

// hasMode is -perm: exactly these bits, all of them after "-", or any of them after "/".
func hasMode(mode uint32, spec string) text.Truth {
	bits := changeMode(0, strings.TrimLeft(spec, "-/"))
	switch {
	case bits == 0:
		return text.Maybe
	case spec[0] == '-':
		return text.Is(mode&bits == bits)
	case spec[0] == '/':
		return text.Is(mode&bits != 0)
	}
	return text.Is(mode == bits)
}

var formatPart = regexp.MustCompile(`[%\\].`)

// format is -printf.
func (hit found) format(format string) string {
	if len(format) > process.MaxQuote {
		return unknown
	}
	dir, base := path.Split(hit.name)
	parts := map[string]string{
		"%p": hit.name, "%f": base, "%h": strings.TrimSuffix(dir, "/"), "%P": strings.TrimPrefix(hit.name[len(strings.TrimSuffix(hit.top, "/")):], "/"),
		"%%": "%", `\n`: "\n", `\t`: "\t", `\0`: "\x00",
	}
	return formatPart.ReplaceAllStringFunc(format, func(part string) string {
		if value, understood := parts[part]; understood {
			return value
		}
		return unknown
	})
}
