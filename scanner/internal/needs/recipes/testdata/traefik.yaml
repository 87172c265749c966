files:
  /usr/local/bin/traefik: program
cases:
  - name: default entry point
    run: traefik
    denied: [listen 80]
  - name: flags
    run: traefik --entryPoints.web.address=:8000 --entrypoints.dns.address=:53/udp
    denied: [listen 53]
  - name: environment
    run: traefik
    env: [TRAEFIK_ENTRYPOINTS_WEB_ADDRESS=:8000]
  - name: TOML with a certificate store in the image
    run: traefik
    files:
      /etc/traefik/traefik.toml: "[entryPoints.web]\n  address = \":443\"\n[certificatesResolvers.le.acme]\n  storage = \"/srv/acme.json\""
      /srv/acme.json 600:
    denied: [listen 443, own /srv/acme.json + remove /srv/acme.json]
