// Package config parses .uidready.yaml: the flags' defaults, settings per image, and waivers.
package config

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/uidready/uidready/layers/textfile"
	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/suggest"
)

// newestVersion is the newest format that this release reads. A file that states none has version 1.
const newestVersion = 1

// File is a parsed configuration.
type File struct {
	Name     string
	Defaults []Setting
	Images   []Image
	Waivers  []scanner.Waiver
}

// Setting gives a flag one value or several.
type Setting struct {
	Flag   string
	Values []string
	// List is set when the values were written as a YAML list.
	List bool
	Line int
}

// Image holds the settings for the images that match a pattern.
type Image struct {
	Pattern  string
	Settings []Setting
}

// Vocabulary lists the words that a file may use.
type Vocabulary struct {
	// Flags may stand under defaults, and ImageFlags in an entry of images.
	Flags, ImageFlags []string
	Rules             []string
}

var topKeys = []string{"version", "defaults", "images", "waivers"}

type parser struct {
	file  *File
	words Vocabulary
}

// Parse reads the text of the file name. Its errors start with the name and the line.
func Parse(name, text string, words Vocabulary) (*File, error) {
	p := parser{file: &File{Name: name}, words: words}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	read := false
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return p.file, nil
		case err != nil:
			return nil, syntaxError(name, text, err)
		case isNull(document.Content[0]):
			continue
		case read:
			return nil, p.errorAt(&document, `a second YAML document starts here; remove the "---"`)
		}
		read = true
		if err := p.parseTop(document.Content[0]); err != nil {
			return nil, err
		}
	}
}

// bareGlob matches a value that starts with *, which YAML takes for an alias.
var bareGlob = regexp.MustCompile(`(?m)^[^#"'\n]*([:-] |[\[,]) *\*`)

// syntaxError adds the causes that cannot be seen in an editor.
func syntaxError(name, text string, err error) error {
	hint := textfile.YAMLHint(text)
	if hint == "" && bareGlob.MatchString(text) {
		hint = "; put a pattern that starts with * in quotes"
	}
	return fmt.Errorf("%s is not valid YAML: %s%s", name, strings.TrimPrefix(err.Error(), "yaml: "), hint)
}

func (p parser) parseTop(node *yaml.Node) error {
	// The version comes first: a newer file's keys are not mistakes.
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key, value := node.Content[i], node.Content[i+1]; key.Value == "version" {
			if version, err := strconv.Atoi(value.Value); err != nil || version < 1 {
				return p.errorAt(value, "version must be a whole number; write version: %d", newestVersion)
			} else if version > newestVersion {
				return p.errorAt(value, "version %d takes a newer release of uidready; this one reads up to version %d", version, newestVersion)
			}
		} else if flag := suggest.Closest(key.Value, p.words.Flags); flag != "" && suggest.Closest(key.Value, topKeys) == "" {
			return p.errorAt(key, `unknown key %q at the top; move %q under "defaults:"`, key.Value, flag)
		}
	}
	return p.eachKey(node, topKeys, func(key, value *yaml.Node) error {
		switch key.Value {
		case "defaults":
			return p.eachKey(value, p.words.Flags, func(key, value *yaml.Node) error {
				return p.addSetting(&p.file.Defaults, key, value)
			})
		case "images":
			return p.eachItem(key, value, p.parseImage)
		case "waivers":
			return p.eachItem(key, value, p.parseWaiver)
		}
		return nil
	})
}

func (p parser) parseImage(node *yaml.Node) error {
	var image Image
	err := p.eachKey(node, slices.Concat([]string{"image"}, p.words.ImageFlags), func(key, value *yaml.Node) (err error) {
		if key.Value == "image" {
			image.Pattern, err = p.pattern(key, value)
			return err
		}
		return p.addSetting(&image.Settings, key, value)
	})
	if err == nil && image.Pattern == "" {
		return p.errorAt(node, `this entry does not say which image it is for; add "image: NAME"`)
	}
	p.file.Images = append(p.file.Images, image)
	return err
}

func (p parser) addSetting(settings *[]Setting, key, node *yaml.Node) error {
	setting := Setting{Flag: key.Value, Line: key.Line, List: node.Kind != yaml.ScalarNode}
	add := func(prefix string, node *yaml.Node) error {
		value, err := p.scalar(key, resolved(node))
		setting.Values = append(setting.Values, prefix+value)
		return err
	}
	var err error
	switch node.Kind {
	case yaml.SequenceNode:
		err = p.eachItem(key, node, func(item *yaml.Node) error { return add("", item) })
	case yaml.MappingNode: // NAME: VALUE, for flags such as --env NAME=VALUE
		for i := 0; i < len(node.Content) && err == nil; i += 2 {
			err = add(node.Content[i].Value+"=", node.Content[i+1])
		}
	default:
		err = add("", node)
	}
	*settings = append(*settings, setting)
	return err
}

// eachKey visits the entries of a mapping, whose keys must be among known and differ.
func (p parser) eachKey(node *yaml.Node, known []string, visit func(key, value *yaml.Node) error) error {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		return p.errorAt(node, `expected lines of the form "key: value", such as "%s: ..."`, known[0])
	}
	seen := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], resolved(node.Content[i+1])
		if !slices.Contains(known, key.Value) {
			return p.errorAt(key, "unknown key %q; %s", key.Value, suggest.Hint(key.Value, known))
		}
		if line, twice := seen[key.Value]; twice {
			return p.errorAt(key, "%q is already set in line %d; keep one of the two", key.Value, line)
		}
		seen[key.Value] = key.Line
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (p parser) eachItem(key, node *yaml.Node, visit func(*yaml.Node) error) error {
	if node.Kind != yaml.SequenceNode && !isNull(node) {
		return p.errorAt(node, `%q takes a list; start each entry with "- "`, key.Value)
	}
	for _, item := range node.Content {
		if err := visit(resolved(item)); err != nil {
			return err
		}
	}
	return nil
}

func (p parser) scalar(key, node *yaml.Node) (string, error) {
	switch {
	case isNull(node):
		return "", p.errorAt(key, "%q has no value; give it one or remove it", key.Value)
	case node.Kind != yaml.ScalarNode:
		return "", p.errorAt(node, "%q takes one value here; put it in quotes if it holds a colon or a bracket", key.Value)
	}
	return node.Value, nil
}

func (p parser) pattern(key, node *yaml.Node) (string, error) {
	pattern, err := p.scalar(key, node)
	if pattern = strings.TrimSpace(pattern); err == nil && (pattern == "" || !doublestar.ValidatePattern(pattern)) {
		return "", p.errorAt(node, "%s %q is not a valid pattern; use a name, in which * and ** may stand for parts", key.Value, pattern)
	}
	return pattern, err
}

func (p parser) errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.file.Name, node.Line, fmt.Sprintf(format, args...))
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}
