name: prometheus
match:
  - programs: [prometheus]
skip: $(has -h|--help|--help-long|--version)
vars:
  # Debian's build has defaults of its own.
  debian: {value: $(exists /etc/default/prometheus), if: $(program) is /usr/bin/prometheus}
  agent: [$(has --agent), {value: $(flag* --enable-feature), pick: \bagent\b}]
  rules: {value: $(conf* rule_files), in: $(dir $(config))}
config:
  - file: [$(flag --config.file), {value: /etc/prometheus/prometheus.yml, if: $(debian)}, prometheus.yml]
    syntax: yaml
needs:
  - write-dir:
      - {value: [$(flag --storage.agent.path), data-agent], if: $(agent)}
      - $(flag --storage.tsdb.path)
      - {value: /var/lib/prometheus/metrics2, if: $(debian)}
      - data
    tree: true
    why: keeps its time series
  - read: $(exists* $(rules))
    why: loads its rules
  - read: $(flag --web.config.file)
    why: reads its web settings
  - write: $(conf global/query_log_file)
    in: $(dir $(config))
    why: writes its query log
  - listen: $(flag* --web.listen-address)
    why: listens
