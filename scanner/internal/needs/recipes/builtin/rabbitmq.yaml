name: rabbitmq
match:
  - programs: [rabbitmq-server]
    script: true
vars:
  # Packages and the official image install below /, the generic archive below itself.
  top: [{value: '', if: $(exists /var/lib/rabbitmq /etc/rabbitmq)}, $(prefix)]
  data: [$(env RABBITMQ_MNESIA_DIR), $(env RABBITMQ_MNESIA_BASE), $(conf *MNESIA_BASE), $(top)/var/lib/rabbitmq/mnesia]
  logs: [$(conf log.dir), $(env RABBITMQ_LOG_BASE), $(conf *LOG_BASE), $(top)/var/log/rabbitmq]
  console:
    - {value: $(env RABBITMQ_LOGS), pick: ^-.*}
    - {value: $(conf log.file), pick: ^false$}
    - {value: $(conf log.console), pick: ^true$, unless: $(conf log.file)}
  cookie: $(env HOME)/.erlang.cookie
config:
  - file:
      all:
        - [$(env RABBITMQ_CONF_ENV_FILE), $(top)/etc/rabbitmq/rabbitmq-env.conf]
        - [$(exists $(env RABBITMQ_CONFIG_FILE) $(env RABBITMQ_CONFIG_FILE).conf), $(top)/etc/rabbitmq/rabbitmq.conf]
        - $(top)/etc/rabbitmq/conf.d/*.conf
    syntax: ini
    optional: true
    variables:
      pattern: \$[{(]?(\w+)[})]?
      value: $(env $(it))
needs:
  - become: rabbitmq
    if: $(program) is /usr/sbin/rabbitmq-server|.*/rabbitmq-script-wrapper
    why: must become the user rabbitmq to pass the package's wrapper
    advice: start /usr/lib/rabbitmq/bin/rabbitmq-server instead
  - unless: [$(env RABBITMQ_ERLANG_COOKIE), $(env RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS) is .*-setcookie.*]
    needs:
      - own: $(exists $(cookie))
        why: takes an Erlang cookie only if none but its owner may read it
        advice: delete the cookie from the image; Erlang makes one when it starts
        remove: $(cookie)
      - create: $(cookie)
        fresh: true
        why: makes its Erlang cookie in HOME
  - write-dir: $(data)
    tree: true
    why: keeps its data
  - write-dir: $(logs)
    unless: $(console)
    why: writes its logs
  - write-dir: $(logs)
    if: [$(console), $(program) is .*rabbitmq_server-3\.(9|10)\..*]
    unless: $(env RABBITMQ_UPGRADE_LOG)
    level: likely
    why: opens its upgrade log even when it logs to the console
  - write-dir: $(logs)
    level: tolerated
    why: writes crash dumps
  - write: $(env RABBITMQ_PID_FILE)
    level: possible
    why: writes its pid file
  - read: [$(env RABBITMQ_ENABLED_PLUGINS_FILE), $(top)/etc/rabbitmq/enabled_plugins]
    why: reads its list of plugins
  - read: $(conf* *ssl*.keyfile|*ssl*.certfile|*load_definitions|definitions.local.path)
    why: loads this file
  - listen: {all: [$(conf* listeners.*|*.listeners.tcp.*|*.listeners.ssl.*|management.*.port), $(env RABBITMQ_NODE_PORT)]}
    why: listens
