name: rails
match:
  - programs: [rails, puma]
    if: $(exists config/application.rb)
  - programs: [ruby*]
    after: bin/rails
runtime: true
skip: $(has -v|--version|-h|--help)
vars:
  stage: [$(flag -e|--environment), $(env RAILS_ENV), $(env RACK_ENV), development]
  serving: {value: $(arg 1), pick: '^(?:s|server)$'}
  database: {value: $(conf* $(stage)/database|$(stage)/*/database), pick: '^[\w./-]+\.sqlite3?$', unless: $(env DATABASE_URL)}
config:
  - file: config/database.yml
    syntax: yaml
    optional: true
needs:
  - if: $(serving)
    needs:
      - create-dir: {all: [tmp/cache, tmp/pids, tmp/sockets]}
        why: makes its temporary directories
      - replace: [$(flag -P|--pid), $(env PIDFILE), tmp/pids/server.pid]
        level: likely
        why: writes its pid file
      - listen: [$(flag -p|--port), $(env PORT)]
        why: listens
        advice: use a port above 1023, such as 3000
  - write-dir: tmp/cache
    tree: true
    level: possible
    why: keeps the caches of Rails and Bootsnap
  - write: log/$(stage).log
    unless: [$(env RAILS_LOG_TO_STDOUT), '$(content config/environments/$(stage).rb) is (?s).*\n  config\.logger\b.*']
    level: possible
    why: writes its log, and only warnings to standard error if it cannot
  - write-dir: $(dir* $(database))
    level: likely
    why: keeps SQLite's journal beside the database
  - write: $(database)
    level: likely
    why: writes its database
  - read: $(exists* config/master.key config/credentials/$(stage).key)
    if: $(stage) is production|staging
    unless: $(env RAILS_MASTER_KEY)
    level: likely
    why: decrypts its credentials with this key
    advice: pass the key from a Secret, as RAILS_MASTER_KEY
---
name: rails-puma
match:
  - programs: [puma]
runtime: true
skip: $(has -V|--version|-h|--help)
config:
  - file: [{value: $(flag -C|--config), except: '-'}, $(exists config/puma.rb)]
    syntax: lines
needs:
  - listen:
      - all: [$(flag* -b|--bind), $(flag* -p|--port)]
      - {value: $(env PORT), if: $(line port) is .*PORT.*}
      - all:
          - {value: $(line port), pick: '^\d+$|[{,] ?(\d+)'}
          - {value: $(conf* bind), except: '.*#\{.*'}
    why: listens
  - write:
      - $(flag --pidfile)
      - {value: $(env PIDFILE), if: $(line pidfile) is .*PIDFILE.*}
      - {value: $(line pidfile), pick: '(?:^|[{,] )([\w./-]+\.pid)'}
    why: writes its pid file
---
name: rails-bundler
match:
  - programs: [bundle, bundler]
    if: $(word 1) is exec
needs:
  - start: {value: $(args), pick: ^exec (.*)}
