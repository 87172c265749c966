# The start scripts ask a JVM for their options, so the recipe stands in for them.
name: elasticsearch
match:
  - programs: [elasticsearch, opensearch]
    script: true
    if: $(exists $(prefix)/lib)
skip: $(has -V|--version|-h|--help)
vars:
  product: $(base $(program))
  settings: [$(env ES_PATH_CONF|OPENSEARCH_PATH_CONF), $(exists $(prefix)/config /etc/$(product)), $(prefix)/config]
  gc-log: {value: $(content $(settings)/jvm.options), pick: '(?m)^(?:9-:)?-Xlog:.*file=([^:\s]*/[^:\s]+)'}
config:
  - file: $(settings)/$(product).yml
    syntax: yaml
    variables:
      pattern: \$\{([\w.]+)(?::([^}]*))?\}
      value: $(env $(it))
  - text: $(flag* -E)
    syntax: ini
needs:
  - read: {all: [$(settings), $(prefix)/lib, $(prefix)/modules, $(prefix)/plugins]}
    tree: true
    level: likely
    why: loads its settings and libraries
  - execute: $(exists $(prefix)/jdk/bin/java)
    unless: $(env ES_JAVA_HOME|OPENSEARCH_JAVA_HOME)
    why: runs on its own JDK
  - write-dir: [$(conf path.data), $(env path.data|ES_SETTING_PATH_DATA), $(conf* path/data), data]
    pick: '[^,]+'
    in: $(prefix)
    tree: true
    why: keeps its indices
  - write-dir:
      all:
        - [$(conf path.logs), $(env path.logs|ES_SETTING_PATH_LOGS), $(conf path/logs), logs]
        - $(dir $(gc-log))
    in: $(prefix)
    why: writes its logs and the JVM's
  - write-dir: $(settings)
    unless: $(exists $(settings)/$(product).keystore)
    why: makes its keystore when it first starts
    advice: RUN $(program)-keystore create, and let group 0 read the keystore
  - create-dir: $(prefix)/plugins
    why: makes its directory for plugins
    advice: RUN mkdir $(it), which need not be writable
  - write-dir: [$(env ES_TMPDIR|OPENSEARCH_TMPDIR), /tmp]
    why: makes temporary files
  - write: $(flag -p|--pidfile)
    why: writes its pid file
  - listen: [$(conf http.port), $(env http.port), $(conf http/port)]
    why: listens
