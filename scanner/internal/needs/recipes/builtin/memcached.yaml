# -u is left out: memcached ignores it unless it runs as root.
name: memcached
match:
  - programs: [memcached]
skip: $(has -h|--help|-V|--version|-i|--license)
needs:
  - listen:
      - {value: $(flag -s|--unix-socket), in: $(cwd)}
      - all:
          - $(flag* -p|--port|-U|--udp-port)
          - {value: $(flag* -l|--listen), pick: '[\w\]](:\d+)(?:,|$)'}
    why: listens
  - write: $(flag -e|--memory-file)
    why: maps its memory to this file
  - read: $(flag -Y|--auth-file)
    why: checks passwords against this file
  - write: $(flag -P|--pidfile)
    level: tolerated
    why: writes its pid file
