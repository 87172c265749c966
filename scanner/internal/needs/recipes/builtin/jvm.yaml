name: jvm
match:
  - programs: [java]
runtime: true
more-args: {all: [$(env JAVA_TOOL_OPTIONS), $(env JDK_JAVA_OPTIONS)]}
skip: $(word*) is --?version
needs:
  - read: $(flag -jar)
    why: loads the application
  - read: {value: $(flag -cp|-classpath|--class-path), pick: '[^:]+'}
    except: .*\*|\.
    level: likely
    why: loads classes from here
  # An existing log is rotated, so the directory counts.
  - replace: {value: $(word*), pick: '^-Xlog(?:gc:|:[^:]*:(?:file=)?)"?([^:"]+)'}
    except: stdout|stderr|/dev/.*|/proc/.*
    why: opens the JVM's log
    advice: log to standard output, as in -Xlog:gc:stdout
  - write-dir: [$(flag -Djava.io.tmpdir), /tmp]
    level: possible
    why: makes temporary files
  - own: $(exists $(flag -Dcom.sun.management.jmxremote.password.file))
    unless: $(flag -Dcom.sun.management.jmxremote.authenticate) is false
    why: takes a JMX password file only if none but its owner may read it
    advice: copy the file when the container starts, with "install -m 400", and name the copy
  - read: $(flag* -Djavax.net.ssl.keyStore|-Djavax.net.ssl.trustStore)
    level: likely
    why: loads its keys
  - passwd: $(name)
    unless: $(flag -Duser.home)
    level: possible
    why: looks up user.name and user.home
  - listen: [$(flag --server.port|-Dserver.port|-Dquarkus.http.port), $(env SERVER_PORT|QUARKUS_HTTP_PORT)]
    level: likely
    why: listens
---
name: jvm-maven
match:
  - programs: [mvn, mvnw]
    script: true
more-args: $(env MAVEN_OPTS)
skip: $(has -v|--version|-h|--help)
needs:
  - write-dir: [$(flag -Dmaven.repo.local), $(flag -Duser.home)/.m2, $(env HOME)/.m2]
    tree: true
    level: likely
    why: keeps what it downloads
  - write-dir: target
    if: $(exists pom.xml)
    tree: true
    level: likely
    why: writes what it builds
---
name: jvm-gradle
match:
  - programs: [gradle, gradlew]
    script: true
needs:
  - write-dir: [$(flag -g|--gradle-user-home), $(env GRADLE_USER_HOME), $(env HOME)/.gradle]
    tree: true
    level: likely
    why: keeps its caches and native libraries
  - write-dir: {all: [.gradle, build]}
    if: $(exists build.gradle build.gradle.kts)
    unless: $(has -v|--version)
    tree: true
    level: likely
    why: writes what it builds
---
name: jvm-keytool
match:
  - programs: [keytool]
setup: $(name)
needs:
  - write: $(flag -keystore)
    if: $(has -import|-importcert|-genkey|-genkeypair|-delete)
    why: changes the key store
