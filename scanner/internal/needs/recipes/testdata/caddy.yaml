files:
  /usr/bin/caddy: program
cases:
  - name: plain port from a variable
    run: caddy run --config /etc/Caddyfile
    env: [PORT=8080]
    files:
      /etc/Caddyfile: ":{$PORT:80} {\n  reverse_proxy app:81\n}"
  - name: a host name brings HTTPS
    run: caddy run
    dir: /srv
    files:
      /srv/Caddyfile: "shop.example\nrespond hello"
    denied: [listen 80, listen 443, write /.local/share/caddy]
  - name: the redirect stays on port 80
    run: caddy run --config /etc/Caddyfile
    env: [XDG_DATA_HOME=/tmp]
    files:
      /etc/Caddyfile: "localhost:8443 {\n}"
    denied: [listen 80]
  - name: global ports
    run: caddy run --config /etc/Caddyfile
    env: [XDG_DATA_HOME=/tmp]
    files:
      /etc/Caddyfile: "{\n  http_port 8080\n  https_port 8443\n}\nshop.example {\n}"
  - name: JSON
    run: caddy run --config /etc/caddy.json
    files:
      /etc/caddy.json: '{"apps": {"http": {"servers": {"web": {"listen": [":81"]}}}}}'
    denied: [listen 81]
  - name: file server
    run: caddy file-server --root /srv
    denied: [listen 80]
  - name: version
    run: caddy version
