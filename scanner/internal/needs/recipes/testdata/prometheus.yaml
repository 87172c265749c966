files:
  /usr/bin/prometheus: program
  /prometheus/ 775 65534:
  /etc/prometheus/prometheus.yml: "rule_files: [rules/*.yml]"
cases:
  - name: official image
    run: prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
    denied: [write /prometheus]
  - name: Debian's defaults
    run: prometheus --web.listen-address=:90
    files: {/etc/default/prometheus: '', /etc/prometheus/rules/a.yml 600: x}
    denied: [write /var/lib/prometheus/metrics2, listen 90, read /etc/prometheus/rules/a.yml]
  - name: agent
    run: prometheus --agent
    dir: /tmp
