name: grafana
match:
  - programs: [grafana-server]
  - programs: [grafana]
    after: server
skip: $(has -v|-vv|--version|-h|--help)
vars:
  top: [$(flag --homepath|-homepath), $(dir $(dir $(exists conf/defaults.ini))), $(prefix)]
  data: {value: [$(conf paths.data), $(env GF_PATHS_DATA), $(conf paths/data), $(conf default.paths.data), data], in: $(top)}
  log-mode: [$(conf log.mode), $(env GF_LOG_MODE), $(conf log/mode), $(conf default.log.mode), console file]
  database: [$(env GF_DATABASE_URL), $(conf database/url), $(env GF_DATABASE_TYPE), $(conf database/type), sqlite3]
config:
  - file: [$(flag --config|-config), $(exists $(top)/conf/custom.ini)]
    syntax: ini
    variables:
      pattern: \$(?:__env)?\{(\w+)\}
      value: $(env $(it))
  - text: {value: $(word*), pick: ^cfg:(.*)}
    syntax: ini
needs:
  - read: $(top)/conf/defaults.ini
    why: reads its defaults
  - write-dir: $(data)
    why: keeps its data
  - write: [$(env GF_DATABASE_PATH), $(conf database/path), grafana.db]
    if: $(database) is sqlite3
    in: $(data)
    why: opens its database
  - write-dir: [$(conf paths.logs), $(env GF_PATHS_LOGS), $(conf paths/logs), $(conf default.paths.logs), data/log]
    if: $(log-mode) is .*file.*
    in: $(top)
    level: likely
    why: writes its log
    set-env: GF_LOG_MODE=console
  - write-dir: [$(conf paths.plugins), $(env GF_PATHS_PLUGINS), $(conf paths/plugins), $(conf default.paths.plugins), data/plugins]
    in: $(top)
    level: possible
    why: installs plugins
  - read: [$(conf paths.provisioning), $(env GF_PATHS_PROVISIONING), $(conf paths/provisioning), $(conf default.paths.provisioning)]
    in: $(top)
    tree: true
    level: likely
    why: reads its data sources and dashboards
  - write: $(flag --pidfile|-pidfile)
    why: writes its pid file
  - listen: [$(conf server.http_port), $(env GF_SERVER_HTTP_PORT), $(conf server/http_port)]
    why: listens
    set-env: GF_SERVER_HTTP_PORT=3000
