# The defaults are those of distributions' packages.
name: squid
match:
  - programs: [squid]
runtime: true
skip: $(has -k|-v|-h|--version|--help)
setup: $(has -z)
vars:
  packaged: {value: $(program), pick: '^/usr/sbin/'}
config:
  - file: [$(flag -f), {value: /etc/squid/squid.conf, if: $(packaged)}]
    syntax: lines
    include:
      include: $(it)
needs:
  - write: {value: [$(conf pid_filename), {value: /run/squid.pid, if: $(packaged)}], except: 'none|.*\$.*'}
    why: exits if it cannot write its pid file
    advice: set "pid_filename none"
  - write:
      value: [$(conf* access_log), {value: /var/log/squid/access.log, if: $(packaged)}]
      pick: '^(?:stdio:|daemon:)?(/[^$]*)$'
    why: writes its access log
    advice: set "access_log stdio:/dev/stdout"
  - listen: $(conf* http_port|https_port)
    why: listens
