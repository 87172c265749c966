name: caddy
match:
  - programs: [caddy]
flags: [-a, --adapter, --envfile, -r, --root, -t, --to]
skip: $(has -h|--help)
vars:
  serving: {value: $(arg 1), pick: '^(?:run|start)$'}
  main:
    value: [$(flag -c|--config|-config), $(exists Caddyfile)]
    if: $(serving)
  sites:
    all:
      - {value: $(line* site), pick: \S+}
      - {value: [$(flag -l|--listen), $(flag -d|--domain), ':80'], if: $(arg 1) is file-server}
      - {value: [$(flag -f|--from), localhost], if: $(arg 1) is reverse-proxy}
  http: [$(conf options/http_port), 80]
  https: [$(conf options/https_port), 443]
  # A site with a host name gets a certificate, and a redirect from the HTTP port.
  secure: {value: $(sites), except: 'http://.*|:\d+.*|.*:80|0\.0\.0\.0:\d+', unless: $(conf options/auto_https) is off}
  data: [$(conf options/storage file_system), $(conf options/storage/root), $(env XDG_DATA_HOME)/caddy, $(env HOME)/.local/share/caddy]
config:
  - file: {value: $(main), except: .*\.json}
    syntax: caddy
    include:
      import: $(it)
    variables:
      pattern: \{\$(\w+)(?::([^}]*))?\}
      value: $(env $(it))
  - file: {value: $(main), pick: .*\.json$}
    syntax: yaml
needs:
  - listen:
      all:
        - {value: $(sites), pick: '(:\d+)(?:/|$)'}
        - {value: $(http), if: '$(sites) is http://[^:]*'}
        - {value: $(https), if: '$(sites) is (https://)?[^:]+'}
        - {value: $(http), if: $(secure), unless: $(conf options/auto_https) is disable_redirects}
        - $(conf* apps/http/servers/*/listen)
    why: listens
    advice: give each site a port above 1023, and set the global options http_port and https_port
  - write-dir: $(data)
    if: $(secure)
    level: likely
    why: keeps its certificates
  - write-dir: [$(env XDG_CONFIG_HOME)/caddy, $(env HOME)/.config/caddy]
    if: $(serving)
    level: tolerated
    why: saves its last config
  - write: $(conf* site/**/output|options/**/output file)
    level: possible
    why: writes its log
  - write: $(flag --pidfile)
    level: tolerated
    why: writes its pid file
  - read: {value: $(line* site/**/tls), pick: '(?:^|\s)(/\S+)'}
    why: loads its certificate and key
  - search: {value: $(line* site/**/root), pick: '(?:^|\s)(/[^\s{*]*)$'}
    level: likely
    why: serves files from here
