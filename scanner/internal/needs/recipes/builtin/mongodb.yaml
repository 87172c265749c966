name: mongodb
match:
  - programs: [mongod, mongos]
skip: $(has -h|--help|--version|--sysinfo|--outputConfig|--shutdown)
vars:
  data: [$(flag --dbpath), $(conf storage/dbPath|dbpath), /data/db]
config:
  - file: $(flag -f|--config)
    syntax: yaml
  # The format before YAML, which the server still takes.
  - file: $(flag -f|--config)
    syntax: ini
needs:
  - unless: $(name) is mongos
    needs:
      - write-dir: $(data)
        why: keeps its data
      - write-dir: $(data)
        tree: true
        level: likely
        why: changes its data files
  - for: [$(flag --logpath), $(conf systemLog/path|logpath)]
    needs:
      - replace: $(exists $(it))
        except: /dev/.*|/proc/.*
        unless: [$(has --logappend), $(conf systemLog/logAppend|logappend) is true]
        level: possible
        why: renames the log that it finds
      - write: $(it)
        why: opens its log
        advice: delete systemLog.destination and systemLog.path, so that it logs to standard output
  - write: [$(flag --pidfilepath), $(conf processManagement/pidFilePath|pidfilepath)]
    why: writes its pid file
  - write-dir: [$(flag --unixSocketPrefix), $(conf net/unixDomainSocket/pathPrefix), /tmp]
    unless: [$(has --nounixsocket), $(conf net/unixDomainSocket/enabled) is false]
    why: makes its socket
  - listen: [$(flag --port), $(conf net/port)]
    why: listens
  - for: [$(flag --keyFile), $(conf security/keyFile)]
    own: $(exists $(it))
    why: takes a key file only if none but its owner may read it
    advice: copy the key when the container starts, with "install -m 400", and name the copy
  - read: [$(flag --tlsCertificateKeyFile), $(conf net/tls/certificateKeyFile)]
    why: loads its TLS key
