name: coredns
match:
  - programs: [coredns]
skip: $(has -version|--version|-plugins|--plugins|-h|-help|--help)
vars:
  main: [$(flag -conf|--conf), $(exists Corefile)]
  zones: [{value: $(line* site), pick: \S+}, .]
config:
  - file: $(main)
    syntax: caddy
    include:
      import: $(it)
    variables:
      pattern: \{\$(\w+)(?::([^}]*))?\}
      value: $(env $(it))
needs:
  - listen:
      all:
        - {value: $(zones), pick: ':\d+$'}
        - {value: [$(flag -p|-dns.port|--dns.port), 53], if: '$(zones) is (dns://)?[^:]+'}
        - {value: 853, if: '$(zones) is (tls|quic)://[^:]+'}
        - {value: 443, if: '$(zones) is (https|grpc)://[^:]+'}
        - $(conf* site/health|site/ready|site/prometheus)
    why: listens
    advice: give each zone a port above 1023, as in ".:5353", and map port 53 to it in the Service
  - read: $(conf* site/file|site/hosts)
    in: [$(conf site/root), $(cwd)]
    level: likely
    why: loads its records
  - write: $(flag -pidfile|--pidfile)
    level: tolerated
    why: writes its pid file
