package jvm

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uidready/uidready/scanner/internal/needs/conffile"
	"github.com/uidready/uidready/scanner/internal/needs/startup"
)

// LogFile is a file that the application's logging opens when it starts.
type LogFile struct {
	Setting
	// Required is set where the application exits without it. Logback and Log4j only complain, but Spring Boot stops
	// for any error of Logback's.
	Required bool
}

// LogFiles reads the configuration of Logback or Log4j, or else Spring Boot's own properties.
func (a *Application) LogFiles() []LogFile {
	if a.value("org.springframework.boot.logging.LoggingSystem") == "none" {
		return nil
	}
	file, found := a.logConfig()
	log4j := found && strings.HasPrefix(path.Base(file.name), "log4j") || a.hasLibrary("log4j-core") && !a.hasLibrary("logback-classic")
	own, hasOwn := a.springLogFile()
	switch {
	case !found && hasOwn:
		return []LogFile{{own, !log4j && a.value("logging.config") == ""}}
	case !found:
		return nil
	}
	c := logConfig{Application: a, file: file, variables: map[string]Setting{}, users: map[string][]string{}}
	if hasOwn {
		c.variables["LOG_FILE"] = own
	}
	if dir, ok := a.Property("logging.file.path"); ok {
		c.variables["LOG_PATH"] = dir
	}
	c.read(a.parse(file), true)
	strict := !log4j && (a.isSpringBoot() || strings.Contains(file.name, "-spring."))
	var files []LogFile
	for _, appender := range c.appenders {
		files = append(files, LogFile{appender.Setting, strict && appender.certain && c.isUsed(appender.name)})
	}
	return files
}

func (a *Application) isSpringBoot() bool {
	manifest, _ := a.resource("META-INF/MANIFEST.MF")
	return a.hasLibrary("spring-boot-") || strings.Contains(manifest.text, "\nSpring-Boot-")
}

func (a *Application) logConfig() (resource, bool) {
	for _, key := range []string{"logging.config", "logback.configurationFile", "log4j2.configurationFile", "log4j.configurationFile", "log4j.configuration"} {
		if name, packed := strings.CutPrefix(a.value(key), "classpath:"); packed {
			return a.resource(strings.TrimPrefix(name, "/"))
		} else if name != "" {
			return a.file(strings.TrimPrefix(name, "file:"))
		}
	}
	return a.resource("logback-test.xml", "logback.xml", "logback-spring.xml", "log4j2.properties", "log4j2.xml", "log4j2-spring.xml", "log4j.properties")
}

func (a *Application) springLogFile() (Setting, bool) {
	if name, _ := a.Property("logging.file.name"); name.Value != "" {
		return name, true
	}
	dir, _ := a.Property("logging.file.path")
	return Setting{path.Join(dir.Value, "spring.log"), dir.Evidence}, dir.Value != ""
}

// logConfig is the reading of one configuration.
type logConfig struct {
	*Application
	file      resource
	variables map[string]Setting
	appenders []appender
	// users holds, for each appender, the appenders that surely refer to it, and "" for a logger.
	users map[string][]string
	// within is the appender that is being read.
	within string
}

type appender struct {
	Setting
	name    string
	certain bool
}

// fileProperty is the key of an appender's file in Log4j's properties.
var fileProperty = regexp.MustCompile(`(?i)^(?:log4j\.)?appender\..*\.file(?:name)?$`)

// read goes through the elements in order. certain is false below a condition that cannot be decided.
func (c *logConfig) read(nodes []*conffile.Node, certain bool) {
	for _, node := range nodes {
		name := child(node, "name").Value
		switch key := strings.ToLower(node.Key); {
		case !c.run.Step():
		case key == "property" || key == "variable":
			c.define(name, cmp.Or(child(node, "value").Value, strings.Join(node.Words, " ")), certain)
		case strings.HasPrefix(key, "property."):
			c.define(node.Key[len("property."):], strings.Join(node.Words, " "), certain)
		case key == "springproperty":
			c.define(name, cmp.Or(c.value(child(node, "source").Value), child(node, "defaultValue").Value, startup.Unknown), certain)
		case key == "springprofile" && !c.isActive(name, c.profiles()):
		case key == "include":
			c.include(child(node, "resource").Value, certain)
		case key == "appender-ref":
			if ref := child(node, "ref").Value; certain {
				c.users[ref] = append(c.users[ref], c.within)
			}
		case fileProperty.MatchString(key):
			c.add(name, settingOf(c.file, node), certain)
		default:
			if target := fileOf(node); target.Value != "" && name != "" {
				c.add(name, target, certain)
			}
			outer := c.within
			if key == "appender" {
				c.within = name
			}
			c.read(node.Children, certain && key != "if" && key != "sift")
			c.within = outer
		}
	}
}

// isUsed reports whether a logger refers to an appender, perhaps through another. Newer releases of Logback start no other.
func (c *logConfig) isUsed(name string) bool {
	return slices.ContainsFunc(c.users[name], func(user string) bool {
		return c.run.Step() && (user == "" || slices.Contains(c.users[user], ""))
	})
}

func (c *logConfig) define(name, value string, certain bool) {
	if name == "" {
		c.Incomplete = true // it loads variables from a file
	} else if certain {
		c.variables[name] = Setting{Value: c.expand(value)}
	} else {
		c.variables[name] = Setting{Value: startup.Unknown}
	}
}

// include knows the two parts of Spring Boot's that add a file. The default lies in the temporary directory.
func (c *logConfig) include(resource string, certain bool) {
	part, ofSpring := strings.CutPrefix(resource, "org/springframework/boot/logging/logback/")
	c.Incomplete = c.Incomplete || !ofSpring
	if own, ok := c.variables["LOG_FILE"]; ok && (part == "base.xml" || part == "file-appender.xml") {
		c.appenders = append(c.appenders, appender{own, "FILE", certain})
		if part == "base.xml" {
			c.users["FILE"] = append(c.users["FILE"], "")
		}
	}
}

func (c *logConfig) add(name string, target Setting, certain bool) {
	target.Value, target.Evidence.Source = c.expand(target.Value), c.file.name
	c.appenders = append(c.appenders, appender{target, name, certain})
}

func (c *logConfig) expand(text string) string {
	return expand(text, ":-", func(name string) (Setting, bool) {
		if s, ok := c.variables[name]; ok {
			return s, true
		}
		return c.Property(name[strings.IndexByte(name, ':')+1:]) // Log4j says where to look, as in env:NAME
	})
}

// child returns an attribute or a nested element that has text. Its evidence lacks the file.
func child(node *conffile.Node, key string) Setting {
	at := slices.IndexFunc(node.Children, func(c *conffile.Node) bool { return strings.EqualFold(c.Key, key) && len(c.Words) > 0 })
	if at < 0 {
		return Setting{}
	}
	return settingOf(resource{}, node.Children[at])
}

// fileOf is the file of an appender. Where it has only a pattern, the date in that makes the file a new one.
func fileOf(node *conffile.Node) Setting {
	for _, key := range []string{"fileName", "file"} {
		if file := child(node, key); file.Value != "" {
			return file
		}
	}
	for _, policy := range node.Children {
		if pattern := child(policy, "fileNamePattern"); pattern.Value != "" {
			pattern.Value = conversion.ReplaceAllString(pattern.Value, "0")
			return pattern
		}
	}
	return Setting{}
}

var conversion = regexp.MustCompile(`%[di](?:\{[^{}]*\})?`)
