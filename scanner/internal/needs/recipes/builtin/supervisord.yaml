name: supervisord
match:
  - programs: [supervisord]
  - programs: [python*]
    after: [-m supervisor.supervisord, bin/supervisord]
skip: $(has -v|--version|-h|--help)
flags: [-e, --loglevel, -i, --identifier, -m, --umask]
switches: [-n, -s, -k]
vars:
  temp: [$(env TMPDIR), /tmp]
config:
  - file:
      - $(flag -c|--configuration)
      - $(exists $(prefix)/supervisord.conf $(prefix)/etc/supervisord.conf)
      - $(exists etc/supervisord.conf supervisord.conf)
      - $(exists /etc/supervisord.conf)
      - /etc/supervisor/supervisord.conf
    syntax: ini
    include:
      files: {value: $(it), pick: \S+}
    variables:
      pattern: '%\((?:ENV_)?(\w+)\)\d*[sd]'
      value:
        - {value: $(dir $(file)), if: $(it) is here}
        - {value: program, if: $(it) is program_name|group_name|host_node_name}
        - $(env $(it))
needs:
  - become: [$(flag -u|--user), $(conf supervisord/user)]
    why: switches to user $(it)
    edit: delete the line "user=$(it)"
  - write: [$(flag -l|--logfile), $(conf supervisord/logfile), supervisord.log]
    why: opens its log
    advice: set "logfile=/dev/null" and "logfile_maxbytes=0" in [supervisord]
  - write: [$(flag -j|--pidfile), $(conf supervisord/pidfile), supervisord.pid]
    level: tolerated
    why: writes its pid file
  - listen: {all: [{value: $(conf unix_http_server/file), in: $(cwd)}, $(conf inet_http_server/port)]}
    why: listens for supervisorctl
    advice: set "file=/tmp/supervisor.sock" in [unix_http_server], and the same path in serverurl
  - become: {value: $(conf unix_http_server/chown), pick: '^[^:]+'}
    why: gives its socket to $(it)
    edit: delete "chown" from [unix_http_server]
  - section: program:*|eventlistener:*|fcgi-program:*
    unless: $(conf ./autostart) is false|no|off|0
    needs:
      - become: $(conf ./user)
        why: starts a program as user $(it)
        edit: delete the line "user=$(it)"
      - for:
          all:
            - [$(conf ./stdout_logfile), AUTO]
            - {value: [$(conf ./stderr_logfile), AUTO], unless: $(conf ./redirect_stderr) is true|yes|on|1}
        needs:
          - write: $(it)
            except: AUTO|NONE|syslog
            why: opens the program's log
          - write-dir: [$(flag -q|--childlogdir), $(conf supervisord/childlogdir), $(temp)]
            if: $(it) is AUTO
            why: makes a log for each program
            advice: set "childlogdir=/tmp" in [supervisord]
      - search: $(conf ./directory)
        why: starts the program in this directory
      - start: $(conf ./command)
        dir: $(conf ./directory)
        env:
          all: [$(conf supervisord/environment), $(conf ./environment)]
          pick: \w+=(?:"[^"]*"|'[^']*'|[^,]*)
