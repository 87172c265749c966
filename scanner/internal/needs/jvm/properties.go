package jvm

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
	"github.com/uidready/uidready/scanner/report"
)

// Bounds on a value whose placeholders refer to each other.
const (
	maxPlaceholders = 32
	maxValue        = 4096
)

// Setting is a value, which may hold startup.Unknown, and the line of a file that gave it, if any.
type Setting struct {
	Value    string
	Evidence report.Evidence
}

// fold evens out the spellings that Spring Boot and Quarkus take for one name, such as server.port and SERVER_PORT.
func fold(key string) string { return punctuation.Replace(strings.ToLower(key)) }

var punctuation = strings.NewReplacer(".", "", "-", "", "_", "")

// Property looks up a key as Spring Boot and Quarkus do, and fills in the placeholders of its value.
func (a *Application) Property(key string) (Setting, bool) {
	s, ok := a.raw(key)
	s.Value = expand(s.Value, ":", a.raw)
	return s, ok
}

func (a *Application) raw(key string) (Setting, bool) {
	if s, ok := a.given[fold(key)]; ok {
		return s, true
	}
	s, ok := a.filed[fold(key)]
	return s, ok
}

func (a *Application) value(key string) string {
	s, _ := a.Property(key)
	return s.Value
}

var innermostPlaceholder = regexp.MustCompile(`\$\{([^{}]*)\}`)

// expand fills in ${name}. Its default follows the mark.
func expand(text, mark string, lookup func(string) (Setting, bool)) string {
	for range maxPlaceholders {
		at := innermostPlaceholder.FindStringSubmatchIndex(text)
		if at == nil {
			return text
		}
		name, value, hasDefault := strings.Cut(text[at[2]:at[3]], mark)
		if s, ok := lookup(name); ok {
			value = s.Value
		} else if !hasDefault {
			value = startup.Unknown
		}
		if text = text[:at[0]] + value + text[at[1]:]; len(text) > maxValue {
			break
		}
	}
	return startup.Unknown
}

// readProperties reads the sources, each overriding the one before.
func (a *Application) readProperties(args []string, home string) {
	a.given = map[string]Setting{"userdir": {Value: a.cmd.Dir}, "javaiotmpdir": {Value: "/tmp"}, "userhome": {Value: cmp.Or(home, startup.Unknown)}}
	for _, name := range slices.Sorted(maps.Keys(a.cmd.Env)) {
		a.given[fold(name)] = Setting{Value: a.cmd.Env[name]}
	}
	for _, prefix := range []string{"-D", "--"} {
		for _, arg := range args {
			if key, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(key, prefix) {
				a.given[fold(key[len(prefix):])] = Setting{Value: value}
			}
		}
	}
	// The files without a profile may choose the profiles.
	a.readFiles(nil)
	a.readFiles(a.profiles())
	for _, key := range []string{"spring.config.import", "spring.config.location", "spring.config.additional-location", "spring.config.name",
		"spring.application.json", "spring.cloud.config.uri", "quarkus.config.locations"} {
		a.Incomplete = a.Incomplete || a.value(key) != ""
	}
	a.Incomplete = a.Incomplete || a.hasLibrary("spring-cloud-config-client") || a.hasLibrary("spring-cloud-kubernetes")
}

func (a *Application) profiles() []string {
	list := a.value("spring.profiles.include") + "," + cmp.Or(a.value("spring.profiles.active"), a.value("spring.profiles.default"), "default")
	a.Incomplete = a.Incomplete || !startup.Known(list)
	return splitList(list)
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", |", r) })
}

// isActive decides a list of profiles, of which any will do, as in "prod, !dev".
func (a *Application) isActive(list string, profiles []string) bool {
	if strings.ContainsAny(list, "&(") {
		a.Incomplete = true
		return false
	}
	return slices.ContainsFunc(splitList(list), func(item string) bool {
		name, negated := strings.CutPrefix(item, "!")
		return slices.Contains(profiles, name) != negated
	})
}

// readFiles reads application.properties and its kin: those on the class path, and then those in the working directory.
func (a *Application) readFiles(profiles []string) {
	a.filed = map[string]Setting{}
	suffixes := []string{""}
	for _, profile := range profiles {
		suffixes = append(suffixes, "-"+profile)
	}
	packed := func(name string) (resource, bool) { return a.resource(name) }
	for _, find := range []func(string) (resource, bool){packed, a.file} {
		for _, suffix := range suffixes {
			for _, pattern := range strings.Fields("*.yaml *.yml *.properties config/*.yaml config/*.yml config/*.properties") {
				if file, ok := find(strings.Replace(pattern, "*", "application"+suffix, 1)); ok && a.run.Step() {
					a.readDocuments(file, profiles)
				}
			}
		}
	}
	// Quarkus marks a profile's keys in place.
	prefix := "%" + fold(cmp.Or(a.value("quarkus.profile"), "prod"))
	for key, s := range maps.Clone(a.filed) {
		if plain, ok := strings.CutPrefix(key, prefix); ok {
			a.filed[plain] = s
		}
	}
}

var documentStart = regexp.MustCompile(`(?m)^[#!]?---[ \t\r]*$`)

// readDocuments adds the parts of a file that are for no profile or an active one.
func (a *Application) readDocuments(file resource, profiles []string) {
	lines := 0
	for _, document := range documentStart.Split(file.text, -1) {
		settings := map[string]Setting{}
		flatten(a.parse(resource{file.name, document}), "", func(key string, node *conffile.Node) {
			s := settingOf(file, node)
			s.Evidence.Line += lines
			if before, isList := settings[fold(key)]; isList && strings.Contains(key, "profile") {
				s.Value = before.Value + "," + s.Value
			}
			settings[fold(key)] = s
		})
		lines += strings.Count(document, "\n")
		only := cmp.Or(settings[fold("spring.config.activate.on-profile")].Value, settings[fold("spring.profiles")].Value)
		if only == "" || profiles != nil && a.isActive(only, profiles) {
			maps.Copy(a.filed, settings)
		}
	}
}

// parse takes the syntax from the name.
func (a *Application) parse(file resource) []*conffile.Node {
	syntax := conffile.YAML
	if strings.HasSuffix(file.name, ".xml") {
		syntax = conffile.XML
	} else if strings.HasSuffix(file.name, ".properties") {
		syntax = conffile.INI
	}
	if !a.run.Handle(8 * len(file.text)) {
		return nil
	}
	nodes, err := conffile.Parse(syntax, file.text)
	if err != nil || !startup.Known(file.text) {
		a.Incomplete = true
		a.run.NoteUnknown(file.name + " could not be read as " + string(syntax))
	}
	return nodes
}

// flatten visits the nodes that have a value, with their dotted paths.
func flatten(nodes []*conffile.Node, prefix string, visit func(key string, node *conffile.Node)) {
	for _, node := range nodes {
		if len(node.Words) > 0 {
			visit(prefix+node.Key, node)
		}
		flatten(node.Children, prefix+node.Key+".", visit)
	}
}

func settingOf(file resource, node *conffile.Node) Setting {
	return Setting{strings.Join(node.Words, " "), report.Evidence{Source: file.name, Line: node.Line, Text: node.Text}}
}
