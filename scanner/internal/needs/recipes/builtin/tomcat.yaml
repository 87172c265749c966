name: tomcat
match:
  - programs: [java, jsvc]
    after: org.apache.catalina.startup.Bootstrap
skip: $(arg*) is stop|configtest
more-args: {all: [$(env JAVA_TOOL_OPTIONS), $(env JDK_JAVA_OPTIONS)]}
vars:
  top: [$(flag -Dcatalina.base), $(flag -Dcatalina.home), $(cwd)]
  apps: {value: [$(conf* **/Host/appBase), webapps], in: $(top)}
classpath: [$(exists $(apps)/*.war), $(exists $(apps)/ROOT)]
config:
  - file: $(top)/conf/catalina.properties
    syntax: ini
    optional: true
  - file: $(top)/conf/server.xml
    syntax: xml
    variables:
      pattern: \$\{([\w.]+)(?::-([^}]*))?\}
      value: [$(flag -D$(it)), $(conf $(it)), $(env $(it))]
needs:
  - read: $(exists* $(top)/conf/web.xml $(top)/conf/context.xml $(top)/conf/jaspic-providers.xml $(top)/conf/Catalina/*/*.xml)
    why: reads its configuration
  - read: {value: $(conf* **/Resource/pathname|**/certificate*File|**/keystoreFile), in: $(top)}
    why: loads this file
  - read: $(flag -Djava.util.logging.config.file)
    level: possible
    why: reads its logging configuration
  - read: {all: [$(flag -Dcatalina.home)/lib, $(top)/lib, $(apps)]}
    tree: true
    level: likely
    why: loads its libraries and applications
  - for: {value: [$(conf* **/Host/workDir), work], in: $(top)}
    needs:
      - write-dir: $(it)
        if: $(exists $(apps)/*.war $(apps)/*/*.jsp $(apps)/*/*/*.jsp $(apps)/*/WEB-INF/*/*.jsp)
        tree: true
        level: likely
        why: compiles JSPs and keeps each application's files
      - write-dir: $(it)
        level: possible
        why: keeps each application's files
  - for: {value: $(exists* $(apps)/*.war), pick: (.*)\.war$}
    unless: [$(conf **/Host/unpackWARs) is false, $(exists $(it))]
    write-dir: $(dir $(it))
    level: possible
    why: unpacks $(base $(it)).war, and serves it packed if it cannot, which not every application bears
    advice: unpack the WAR when the image is built, or let group 0 write $(it)
  - write: $(logs* required)
    level: likely
    why: opens the log of its application, which does not start without it
  - write: $(logs* optional)
    level: possible
    why: opens the log of its application
  - write-dir: $(top)/logs
    level: possible
    why: writes its logs, and goes on without them if it cannot
  - create-dir: $(top)/conf/Catalina/localhost
    level: tolerated
    why: makes a directory for context files
  - listen: $(conf* Server/port|Server/Service/Connector/port)
    why: listens
    advice: give the Connector a port above 1023 in $(top)/conf/server.xml
