package jvm

import (
	"cmp"
	"maps"
	"path"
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
	args = a.withArgumentFiles(slices.Concat(args, conffile.Words(a.cmd.Env["_JAVA_OPTIONS"])))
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
		"spring.application.json", "spring.cloud.config.uri", "quarkus.config.locations", "quarkus.config.profile.parent",
		"micronaut.config.files", "micronaut.application.json"} {
		a.Incomplete = a.Incomplete || a.value(key) != ""
	}
	a.Incomplete = a.Incomplete || a.hasLibrary("spring-cloud-config-client") || a.hasLibrary("spring-cloud-kubernetes")
}

// withArgumentFiles puts the words of each @file in its place.
func (a *Application) withArgumentFiles(args []string) (all []string) {
	for _, arg := range args {
		if name, isFile := strings.CutPrefix(arg, "@"); !isFile {
			all = append(all, arg)
		} else if file, ok := a.file(name); ok && a.run.Handle(len(file.text)) {
			all = append(all, conffile.Words(file.text)...)
		}
	}
	return all
}

// profiles are those of whichever framework the properties speak to, each overriding the one before.
func (a *Application) profiles() []string {
	list := a.value("spring.profiles.include") + "," + cmp.Or(a.value("spring.profiles.active"), a.value("spring.profiles.default"), "default")
	switch {
	case a.hasSettingsOf("quarkus"):
		list = a.quarkusProfiles()
	case a.hasSettingsOf("micronaut"):
		list = "k8s,cloud," + a.value("micronaut.environments") // it deduces the first two from a pod's variables
	}
	a.Incomplete = a.Incomplete || !startup.Known(list)
	var profiles []string
	for _, profile := range splitList(list) {
		profiles = append(append(profiles, profile), splitList(a.value("spring.profiles.group."+profile))...)
	}
	return profiles
}

func (a *Application) quarkusProfiles() string { return cmp.Or(a.value("quarkus.profile"), "prod") }

func (a *Application) hasSettingsOf(framework string) bool {
	for key := range a.filed {
		if strings.HasPrefix(key, framework) {
			return !a.isSpringBoot()
		}
	}
	return false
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
	read := func(find func(string) (resource, bool), dirs []string) {
		for _, suffix := range suffixes {
			for _, dir := range dirs {
				for _, extension := range []string{".yaml", ".yml", ".properties"} {
					if !a.run.Step() {
						return
					}
					if file, ok := find(path.Join(dir, "application"+suffix+extension)); ok {
						a.readDocuments(file, profiles)
					}
				}
			}
		}
	}
	dirs := []string{"", "config"}
	read(packed, dirs)
	for _, file := range a.run.Glob(a.cmd.Abs("config/*/application*")) {
		dirs = append(dirs, path.Dir(file))
	}
	read(a.file, slices.Compact(dirs))
	// Quarkus marks a profile's keys in place.
	for _, profile := range splitList(a.quarkusProfiles()) {
		for key, s := range maps.Clone(a.filed) {
			if plain, ok := strings.CutPrefix(key, "%"+fold(profile)); ok {
				a.filed[plain] = s
			}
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
		if cloud := settings[fold("spring.config.activate.on-cloud-platform")].Value; cloud != "" && !strings.EqualFold(cloud, "kubernetes") {
			continue
		}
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
