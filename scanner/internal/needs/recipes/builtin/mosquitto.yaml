# "user" is left out: Mosquitto ignores it unless it runs as root.
name: mosquitto
match:
  - programs: [mosquitto]
skip: $(has -h|--help|--test-config)
config:
  - file: $(flag -c|--config-file)
    syntax: lines
    include:
      include_dir: {value: $(it)/*.conf, in: $(cwd)}
needs:
  - write: $(conf pid_file)
    why: writes its pid file
    advice: delete pid_file from $(config)
  - write: $(conf log_dest file)
    level: possible
    why: writes its log, and runs without one if it cannot
    advice: set "log_dest stdout"
  - if: $(conf persistence) is true
    for: [$(conf persistence_location), $(cwd)]
    needs:
      - write-dir: $(it)
        level: possible
        why: saves its messages, and keeps them only in memory if it cannot
      - read: {value: [$(conf persistence_file), mosquitto.db], in: $(it)}
        level: possible
        why: loads its saved messages
  - read: $(conf* password_file|acl_file|psk_file|cafile|certfile|keyfile|bridge_certfile|bridge_keyfile|plugin|auth_plugin)
    why: loads this file
  - listen: {all: [$(flag* -p|--port), $(conf* listener|port), $(conf* listener 0)]}
    why: listens
