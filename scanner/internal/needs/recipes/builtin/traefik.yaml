name: traefik
match:
  - programs: [traefik]
skip: [$(has -h|--help), $(word 1) is version|healthcheck]
vars:
  main:
    - $(exists $(flag --configfile))
    - $(exists /etc/traefik/traefik.toml /etc/traefik/traefik.y*ml)
    - $(exists $(env HOME)/.config/traefik.toml $(env HOME)/.config/traefik.y*ml)
    - $(exists traefik.toml traefik.y*ml)
    # One that is named and missing will be mounted.
    - $(flag --configfile)
config:
  - file: {value: $(main), pick: '.*\.ya?ml$'}
    syntax: yaml
  - file: {value: $(main), pick: .*\.toml$}
    syntax: ini
needs:
  - listen:
      - $(conf* entryPoints/*/address|entryPoints.*/address)
      - $(flag* --entrypoints.*.address)
      - $(env* TRAEFIK_ENTRYPOINTS_*_ADDRESS)
      - ':80'
    why: listens
    advice: give each entry point a port above 1023, as in --entrypoints.web.address=:8000
  - for:
      - $(conf* certificatesResolvers/*/acme/storage|certificatesResolvers.*.acme/storage)
      - $(flag* --certificatesresolvers.*.acme.storage)
      - $(env* TRAEFIK_CERTIFICATESRESOLVERS_*_ACME_STORAGE)
    level: likely
    needs:
      - own: $(exists $(it))
        why: takes a certificate store only if none but its owner may read it
        advice: delete the file from the image; Traefik makes it when it starts
        remove: $(it)
      - create: $(it)
        fresh: true
        why: makes its certificate store
  - write: [$(conf* log/filePath|accessLog/filePath), $(flag* --log.filepath|--accesslog.filepath), $(env* TRAEFIK_*LOG_FILEPATH)]
    level: possible
    why: writes its log
  - read: [$(conf* providers/file/filename|providers/file/directory|providers.file/filename|providers.file/directory), $(flag* --providers.file.filename|--providers.file.directory)]
    tree: true
    level: likely
    why: reads its routes
