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
---
# Not run. Read: https://docs.spring.io/spring-boot/reference/features/external-config.html, and its LogbackLoggingSystem.
name: jvm-application
match:
  - programs: [java]
    unless: $(word*) is org\.apache\.catalina\.startup\.Bootstrap|kafka\.(Kafka|tools\..*|docker\..*)|org\.(elastic|open)search\..*
runtime: true
more-args: {all: [$(env JAVA_TOOL_OPTIONS), $(env JDK_JAVA_OPTIONS)]}
skip: $(word*) is --?version
vars:
  paths: $(flag -cp|-classpath|--class-path)
  # Jib has its class path in a file.
  listed: {value: $(paths), pick: '^@(.+)'}
  url: $(property* spring.datasource.url|quarkus.datasource.jdbc.url|datasources.default.url)
  # H2 locks a file beside its database. SQLite writes only when data changes.
  below-home: {value: $(url), pick: '^jdbc:h2:(?:file:)?~(/[^;]*)'}
  database: [{value: $(url), pick: '^jdbc:(?:h2:(?:file:)?|hsqldb:file:)([./][^;]*)'}, $(property user.home)$(below-home)]
  sqlite: {value: $(url), pick: '^jdbc:sqlite:(?:file:)?([^:?][^?]*)'}
classpath:
  - {value: $(word*), if: $(word*) is -jar, pick: '^[^-].*\.[jw]ar$'}
  - {value: [$(content $(listed)), $(paths), $(env CLASSPATH), .], pick: '[^:\s]+'}
needs:
  - level: likely
    needs:
      - listen: $(property* server.port|management.server.port|quarkus.http.port|micronaut.server.port)
        unless: $(property spring.main.web-application-type) is none
        why: listens
        advice: use a port above 1023, such as 8080
      - write: $(logs* required)
        why: opens its log, and does not start without it
        advice: log to standard output
      - write-dir: $(dir $(database))
        # H2 only reads a file that nobody may write.
        unless: ['$(url) is .*(ACCESS_MODE_DATA=r\b|mode=ro|readonly).*', '$(mode $(exists $(database).mv.db)) is 0[45].*']
        why: keeps its database
      - write-dir: [$(property server.tomcat.basedir), $(property java.io.tmpdir)]
        if: [$(library spring-boot-*), $(library tomcat-embed-core-*)]
        unless: $(property spring.main.web-application-type) is none
        why: keeps the files of its embedded Tomcat
  - level: possible
    needs:
      - write: $(logs* optional)
        why: opens its log, and goes on without it if it cannot
      - write: [$(property quarkus.log.file.path), quarkus.log]
        if: $(property quarkus.log.file.enable|quarkus.log.file.enabled) is true
        why: opens its log, and goes on without it if it cannot
      - write-dir: $(property* spring.servlet.multipart.location|quarkus.http.body.uploads-directory)
        why: keeps uploads
      - write-dir: $(dir $(sqlite))
        why: keeps its database
      # Old releases of Vert.x fail with "Failed to create cache dir" (openshift/origin#21444).
      - write-dir: [$(property vertx.cacheDirBase), .vertx]
        if: $(library vertx-core-3.[0-5].*)
        unless: $(property vertx.disableFileCPResolving) is true
        why: unpacks resources there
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
---
# Only read: bitnami/charts#20894 and jupyter-server/enterprise_gateway#722.
name: jvm-hadoop
match:
  - programs: [java]
    if: $(word*) is org\.apache\.(spark\.(deploy|executor)|hadoop)\..*
runtime: true
needs:
  - passwd: $(name)
    level: likely
    why: logs in to Hadoop under its user's name
  - write-dir: [$(flag -Duser.home)/.ivy2, $(account home)/.ivy2]
    if: $(has --packages)
    unless: $(args) is .*(spark\.jars\.ivy|ivy\.home).*
    level: likely
    why: downloads packages with Ivy
    advice: add "--conf spark.jars.ivy=/tmp/ivy"
