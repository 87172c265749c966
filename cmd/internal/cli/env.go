package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/uidready/uidready/layers/textfile"
	"github.com/uidready/uidready/scanner/report"
)

// readEnv returns the variables of --env-file and then those of --env, so that the latter win.
// No error quotes a line, which may hold a secret.
func readEnv(files, assignments []string) ([]report.EnvVar, error) {
	var env []report.EnvVar
	for _, file := range files {
		text, err := readText(file, nil)
		if err != nil {
			return nil, fileError("env-file", file, err)
		}
		variables, err := parseEnvFile(text)
		if err != nil {
			return nil, fmt.Errorf("--env-file %s: %w", file, err)
		}
		env = append(env, variables...)
	}
	return readAssignments("--env", env, assignments)
}

// readAssignments adds the variables that a flag gives.
func readAssignments(flag string, env []report.EnvVar, assignments []string) ([]report.EnvVar, error) {
	for _, assignment := range assignments {
		name, value, hasValue := strings.Cut(assignment, "=")
		if !isVariableName(name) {
			return nil, errors.New(flag + " takes NAME=VALUE, or NAME for a variable of this shell")
		}
		env = appendVariable(env, name, value, hasValue)
	}
	return env, nil
}

// parseEnvFile reads podman's format, and also the "export", quotes and comments of a file that a shell sources.
func parseEnvFile(text string) ([]report.EnvVar, error) {
	var env []report.EnvVar
	for number, line := range textfile.Lines(text) {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		if name = strings.TrimSpace(name); !isVariableName(name) {
			return nil, fmt.Errorf("line %d is not of the form NAME=VALUE", number)
		}
		value, closed := unquoted(value)
		if !closed {
			return nil, fmt.Errorf("line %d opens a quote and does not close it; keep each value on one line", number)
		}
		env = appendVariable(env, name, value, hasValue)
	}
	return env, nil
}

var (
	quotedValue     = regexp.MustCompile(`^(?:"(.*?)"|'(.*?)')(?:\s+#.*)?$`)
	trailingComment = regexp.MustCompile(`\s#.*`)
)

// unquoted drops the quotes around a value and the comment after it.
func unquoted(text string) (value string, closed bool) {
	if match := quotedValue.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
		return match[1] + match[2], true
	}
	value = strings.TrimSpace(trailingComment.ReplaceAllString(text, ""))
	opens := strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'")
	return value, !opens || strings.Contains(value[1:], value[:1])
}

func isVariableName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || r <= ' ' || r == ':' })
}

// appendVariable takes the value of a bare name from our own environment, as podman does.
func appendVariable(env []report.EnvVar, name, value string, hasValue bool) []report.EnvVar {
	if !hasValue {
		if value, hasValue = os.LookupEnv(name); !hasValue {
			return env
		}
	}
	return append(env, report.EnvVar{Name: name, Value: value, Private: true})
}
