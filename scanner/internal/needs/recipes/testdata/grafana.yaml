files:
  /usr/share/grafana/bin/grafana: program
  /etc/grafana.ini: "[paths]\n;data = /var/lib/old\n[server]\nhttp_port = 3000"
cases:
  - name: official image
    run: /usr/share/grafana/bin/grafana server --config=/etc/grafana.ini cfg:default.log.mode=console cfg:default.paths.data=/var/lib/grafana
      cfg:default.paths.plugins=/var/lib/grafana/plugins
    files: {/var/lib/grafana/ 775: ''}
  - name: unpacked as root
    run: /usr/share/grafana/bin/grafana server --config /etc/grafana.ini
    env: [GF_SERVER_HTTP_PORT=80, GF_PATHS_LOGS=/var/log/grafana]
    denied: [write /usr/share/grafana/data, write /var/log/grafana + set-env GF_LOG_MODE=console, listen 80 + set-env GF_SERVER_HTTP_PORT=3000]
