package jvm_test

import (
	"archive/zip"
	"slices"
	"strings"
	"testing"

	"github.com/uidready/uidready/scanner"
	"github.com/uidready/uidready/scanner/internal/needs/jvm"
	"github.com/uidready/uidready/scanner/internal/scantest"
	"github.com/uidready/uidready/scanner/report"
	"github.com/uidready/uidready/testimages"
)

const (
	classes = "BOOT-INF/classes/"
	boot    = "BOOT-INF/lib/spring-boot-3.3.0.jar"
	low     = "error privileged-port 80"
	closed  = "error unwritable-path /var/a.log"
)

// archive packs pairs of a name and a text.
func archive(t *testing.T, name string, members ...string) testimages.Entry {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	for pair := range slices.Chunk(members, 2) {
		member, err := w.Create(pair[0])
		if err == nil {
			_, err = member.Write([]byte(pair[1]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return testimages.File(name, 0o644, packed.String())
}

// running starts a command line, which may begin with variables.
func running(name, line, want string, files ...testimages.Entry) scantest.Case {
	words := strings.Fields(line)
	at := slices.Index(words, "java")
	c := scantest.Case{
		Name: name, Image: testimages.Image{User: "0", WorkingDir: "/srv", Env: words[:at], Cmd: words[at:]},
		Files: append(files, testimages.Program("/usr/bin/java")),
	}
	if want != "" {
		c.Want = []string{want}
	}
	return c
}

func TestPorts(t *testing.T) {
	jar := func(members ...string) testimages.Entry { return archive(t, "/srv/a.jar", members...) }
	plain := jar(classes+"application.properties", "# web\r\nserver.port=${PORT:80}\r\n")
	profiles := jar(classes+"application.yml", "server:\n  port: 8080\n---\nspring.config.activate.on-profile: edge\nserver.port: 80\n",
		classes+"application-safe.properties", "server.port=8081")
	unseen := running("variables that the manifests do not show", "java -jar a.jar", "", plain)
	unseen.Options = scanner.Options{Pod: report.Pod{MoreEnv: true}}
	scantest.Run(t, scantest.Errors, unseen,
		running("packed", "java -jar a.jar", low, plain),
		running("a flag before the jar's name", "java -jar -Dx=y a.jar", low, plain),
		running("a placeholder", "PORT=8080 java -jar a.jar", "", plain),
		running("a variable", "SERVER_PORT=8080 java -jar a.jar", "", plain),
		running("an argument", "java -jar a.jar --server.port=8080", "", plain),
		running("a file outside", "java -jar a.jar", "", plain, testimages.File("/srv/config/application.yml", 0o644, "server: {port: 8080}")),
		running("settings from elsewhere", "java -jar a.jar --spring.config.import=configserver:", "", plain),
		running("no profile", "java -jar a.jar", "", profiles),
		running("a profile's document", "SPRING_PROFILES_ACTIVE=edge java -jar a.jar", low, profiles),
		running("a profile's file", "SPRING_PROFILES_ACTIVE=edge,safe java -jar a.jar", "", profiles),
		running("the JVM's own variable", "_JAVA_OPTIONS=-Dserver.port=8080 java -jar a.jar", "", plain),
		running("a file of arguments", "java @opts -jar a.jar", "", plain, testimages.File("/srv/opts", 0o644, "-Xmx1g\n-Dserver.port=8080\n")),
		running("a directory below config", "java -jar a.jar", "", plain, testimages.File("/srv/config/web/application.yml", 0o644, "server.port: 8080")),
		running("a group of profiles", "java -jar a.jar --spring.profiles.active=a --spring.profiles.group.a=edge", low, profiles),
		running("this cloud", "java -jar a.jar", low, jar("application.yml",
			"spring.config.activate.on-cloud-platform: kubernetes\nserver.port: 80\n---\nspring.config.activate.on-cloud-platform: heroku\nserver.port: 81")),
		running("Micronaut's environment", "MICRONAUT_ENVIRONMENTS=a java -jar a.jar", low,
			jar("application.yml", "micronaut.server.port: 81", "application-a.yml", "micronaut.server.port: 80")),
		running("Micronaut in a cluster", "java -jar a.jar", "", jar("application.yml", "micronaut.server.port: 80", "application-k8s.yml", "micronaut.server.port: 8080")),
		running("Quarkus's profile file", "java -jar a.jar", "", jar("application.properties", "quarkus.http.port=80", "application-prod.properties", "quarkus.http.port=8080")),
		running("a WAR", "java -jar a.war", low, archive(t, "/srv/a.war", "WEB-INF/classes/application.properties", "server.port=80")),
		running("Jib", "java -cp @/srv/list Main", low, testimages.File("/srv/list", 0o644, "/srv/resources:/srv/libs/*"),
			testimages.File("/srv/resources/application.yaml", 0o644, "server.port: 80")),
		running("an unpacked jar", "java Launcher", low, testimages.File("/srv/"+classes+"application.yaml", 0o644, "server.port: 80")),
		running("Quarkus", "java -jar quarkus-run.jar", low, archive(t, "/srv/quarkus-run.jar", "x", ""),
			archive(t, "/srv/app/shop.jar", "application.properties", "%prod.quarkus.http.port=80\nquarkus.http.port=8080\n%dev.quarkus.http.port=81")),
	)
}

func TestLogs(t *testing.T) {
	const appender, used = `<appender name="F"><file>${DIR:-/var}/a.log</file></appender>`, `<root><appender-ref ref="F"/></root>`
	const wrapper = `<appender name="A"><appender-ref ref="F"/></appender>`
	logging := func(name, line, want, config string, more ...string) scantest.Case {
		return running(name, line, want, archive(t, "/srv/a.jar", append(more, classes+"logback.xml", "<configuration>"+config+"</configuration>")...))
	}
	const java, property = "java -jar a.jar", "logging.file.name=/var/a.log"
	scantest.Run(t, scantest.Errors,
		logging("Spring Boot stops", java, closed, appender+used, boot, ""),
		logging("Logback alone goes on", java, "", appender+used),
		logging("moved", "DIR=/tmp "+java, "", appender+used, boot, ""),
		logging("moved by a property", java, "", `<springProperty name="DIR" source="a.b"/>`+appender+used, boot, "", classes+"application.yml", "a.b: /tmp"),
		logging("unused", java, "", appender, boot, ""),
		logging("used through another", java, closed, appender+wrapper+`<root><appender-ref ref="A"/></root>`, boot, ""),
		logging("used by an unused one", java, "", appender+wrapper, boot, ""),
		logging("overridden for tests", java, "", appender+used, boot, "", classes+"logback-test.xml", "<configuration/>"),
		running("logging switched off", "java -Dorg.springframework.boot.logging.LoggingSystem=none -jar a.jar", "",
			archive(t, "/srv/a.jar", classes+"application.properties", property)),
		logging("another profile", java, "", `<springProfile name="dev">`+appender+used+`</springProfile>`, boot, ""),
		logging("all but another profile", java, closed, `<springProfile name="!dev">`+appender+used+`</springProfile>`, boot, ""),
		logging("under a condition", java, "", `<if condition="x"><then>`+appender+used+`</then></if>`, boot, ""),
		logging("a property that the configuration does not use", java, "", "", boot, "", classes+"application.properties", property),
		logging("one that it includes", java, closed, `<include resource="org/springframework/boot/logging/logback/base.xml"/>`,
			boot, "", classes+"application.properties", property),
		logging("a pattern", java, "error unwritable-path /var/0.log",
			`<appender name="F"><rollingPolicy><fileNamePattern>/var/%d{yyyy}.log</fileNamePattern></rollingPolicy></appender>`+used, boot, ""),
		running("a property alone", java, closed, archive(t, "/srv/a.jar", classes+"application.properties", property)),
		running("Log4j goes on", java, "", archive(t, "/srv/a.jar", classes+"application.properties", property, "BOOT-INF/lib/log4j-core-2.jar", "")),
	)
	scantest.Run(t, func(f report.Finding) bool { return f.Path == "/var/a.log" },
		running("Log4j is a warning", java, "warning unwritable-path /var/a.log", archive(t, "/srv/a.jar", "log4j2.xml",
			`<Configuration><Properties><Property name="d">${env:D:-/var}</Property></Properties><File name="F" fileName="${d}/a.log"/></Configuration>`)),
	)
}

func TestAnArchivePastALimitIsUnknown(t *testing.T) {
	for why, jar := range map[string]testimages.Entry{
		"2 MiB of settings":   archive(t, "/srv/a.jar", "application.properties", "server.port=80"+strings.Repeat("\n", 3<<20)),
		"is damaged":          testimages.File("/srv/a.jar", 0o644, "PK\x03\x04 and no more"),
		"than 500000 members": testimages.File("/srv/a.jar", 0o644, "PK\x03\x04"+strings.Repeat("PK\x01\x02", 500_001)),
	} {
		result := running("", "java -jar a.jar", "", jar).Judge(t)
		if !slices.ContainsFunc(result.Unknowns, func(text string) bool { return strings.Contains(text, why) }) || slices.ContainsFunc(result.Findings, scantest.Errors) {
			t.Errorf("%s: got %q and %v", why, result.Unknowns, result.Findings)
		}
	}
	if digest := jvm.Digest(1<<40, strings.NewReader("")); !strings.Contains(string(digest), "larger than 256 MiB") {
		t.Errorf("a huge archive gives %q", digest)
	}
}
