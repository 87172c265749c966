name: postgresql
match:
  - programs: [postgres, postmaster]
skip: $(has -V|--version|-?|--help|--describe-config|-C)
vars:
  given: [$(flag -D), $(env PGDATA)]
  data: [$(conf data_directory), $(given)]
  options: {all: [$(flag* -c), {value: $(word*), pick: '^--([\w.-]+=.*)'}]}
  default-sockets:
    - {value: /var/run/postgresql, if: $(program) is /usr/lib/postgresql/.*}
    - {value: $(exists /var/run/postgresql), if: $(program) is /usr/.*}
    - /tmp
config:
  # The options can name the file, and then override it.
  - text: $(options)
    syntax: ini
  - file: [$(conf config_file), $(given)/postgresql.conf]
    syntax: ini
    include:
      include|include_if_exists: $(it)
      include_dir: $(it)/*.conf
  - file: $(data)/postgresql.auto.conf
    syntax: ini
    optional: true
  - text: $(options)
    syntax: ini
needs:
  # No mode makes up for the owner, and one that lets the group write is refused.
  - own: $(exists $(data))
    why: refuses a data directory that another user owns
    advice: run initdb when the container starts, in a directory that does not exist yet; copy a prebuilt cluster there with "cp -r"
  - write-dir: $(data)
    if: $(owner $(data)) is self
    why: keeps its data
  - unless: $(has --single|--boot|--check)
    needs:
      - write-dir: [$(flag -k), $(conf unix_socket_directories), $(default-sockets)]
        pick: /[^,"\s]*
        why: makes its socket and lock file
        advice: set "unix_socket_directories = '/tmp'"
      - listen: [$(flag -p), $(conf port), $(env PGPORT)]
        why: listens
      - write-dir: $(conf log_directory)
        if: $(conf logging_collector) is on|true|yes|1
        in: $(data)
        why: writes its logs
      - write: $(conf external_pid_file)
        level: tolerated
        why: writes an extra pid file
      - read: $(conf* hba_file|ident_file)
        why: reads its access rules
      - if: $(conf ssl) is on|true|yes|1
        for: {value: [$(conf ssl_key_file), server.key], in: $(data)}
        needs:
          - own: $(exists $(it))
            unless: $(owner $(it)) is 0
            why: refuses a TLS key unless it or root owns the file
            advice: RUN chown 0:0 $(it) && chmod 640 $(it)
          - read: $(it)
            why: loads its TLS key
---
name: postgresql-initdb
match:
  - programs: [initdb]
skip: $(has -V|--version|-?|--help|-s|--show)
flags: [-A, --auth, --auth-host, --auth-local, -E, --encoding, -U, --username, --locale, --locale-provider, --lc-*, -L, -T, -c, --set]
vars:
  data: {value: [$(flag -D|--pgdata), $(arg 1), $(env PGDATA)], in: $(cwd)}
needs:
  - passwd: $(name)
    why: looks up the name of its user
  - own: $(exists $(data))
    why: sets the mode of its data directory
    advice: let initdb make the directory itself, with ENV PGDATA=$(it)/pgdata; a script that chowns it as root must then run "mkdir -p" first
    set-env: {value: PGDATA=$(it)/pgdata, if: $(env PGDATA)}
  - write-dir: $(data)
    unless: $(owner $(data)) is \d+
    fresh: true
    why: makes its data directory
  - write-dir: $(flag -X|--waldir)
    why: makes the directory of the write-ahead log
  - read: $(flag --pwfile)
    why: reads the first password
  - makes: {all: [$(data)/PG_VERSION, $(data)/postgresql.conf, $(data)/pg_hba.conf]}
    content: "# made by initdb"
---
name: postgresql-pg-ctl
match:
  - programs: [pg_ctl]
flags: [-m, --mode, -t, --timeout, -p]
vars:
  data: [$(flag -D|--pgdata), $(env PGDATA)]
  options: [$(flag -o|--options), '']
needs:
  - if: $(arg 1) is start|restart
    needs:
      - start: $(dir $(program))/postgres -D '$(data)' $(options)
      - write: $(flag -l|--log)
        why: sends the server's log here
  - if: $(arg 1) is init|initdb
    start: $(dir $(program))/initdb -D '$(data)' $(options)
---
name: postgresql-pg-ctlcluster
match:
  - programs: [pg_ctlcluster]
    if: $(arg*) is start|restart
needs:
  - start: /usr/lib/postgresql/$(arg 1)/bin/postgres -D /etc/postgresql/$(arg 1)/$(arg 2)
