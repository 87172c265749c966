name: redis
match:
  - programs: [redis-server, redis-sentinel, valkey-server, valkey-sentinel]
skip: $(has -v|--version|-h|--help|--test-memory|--check-system)
vars:
  main: {value: $(word 1), except: -.*}
  data: {value: [$(flag --dir), $(conf dir), $(cwd)], in: $(cwd)}
  # Snapshots are on unless the last word on them is an empty one.
  save: [$(flag --save), $(conf save), default]
  append: [$(flag --appendonly), $(conf appendonly)]
  cluster: [$(flag --cluster-enabled), $(conf cluster-enabled)]
  sentinel: [$(has --sentinel), {value: $(name), pick: .*sentinel}]
config:
  - file: $(main)
    syntax: lines
    include:
      include: {value: $(it), in: $(data)}
needs:
  - search: [$(flag --dir), $(conf dir)]
    why: changes to this directory
  - if: $(sentinel)
    write: $(main)
    why: keeps a sentinel's state in its config file
  - unless: $(sentinel)
    needs:
      - write-dir: $(data)
        if: $(append) is yes
        tree: true
        why: keeps its append-only file
      - write-dir: $(data)
        if: $(save) is \w.*
        level: likely
        why: saves snapshots, and refuses writes once that fails
      - for: {value: [$(flag --dbfilename), $(conf dbfilename), dump.rdb], in: $(data)}
        read: $(exists $(it))
        why: loads its snapshot
      - write: [$(flag --cluster-config-file), $(conf cluster-config-file), nodes.conf]
        if: $(cluster) is yes
        in: $(data)
        why: keeps the state of its cluster
  - write: [$(flag --logfile), $(conf logfile)]
    except: '""|'''''
    in: $(data)
    why: opens its log
    advice: set 'logfile ""', so that it logs to standard output
  - write: [$(flag --pidfile), $(conf pidfile)]
    in: $(data)
    level: tolerated
    why: writes its pid file
  - listen:
      all:
        - [$(flag --port), $(conf port)]
        - [$(flag --tls-port), $(conf tls-port)]
        - {value: [$(flag --unixsocket), $(conf unixsocket)], in: $(data)}
    why: listens
  - read: {all: [$(flag* --aclfile|--tls-key-file|--tls-cert-file), $(conf* aclfile|tls-key-file|tls-cert-file)]}
    in: $(data)
    why: loads this file
