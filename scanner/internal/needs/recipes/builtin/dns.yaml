# Each describes only what stops the server, so the general signs still apply.
name: dns-dnsmasq
match:
  - programs: [dnsmasq]
runtime: true
skip: $(has -v|--version|-w|--help|--test)
config:
  - file: [$(flag -C|--conf-file), /etc/dnsmasq.conf]
    syntax: ini
    optional: true
    include:
      conf-file: $(it)
      conf-dir: {value: $(it), pick: '^[^,]+'}
  - file: {value: $(flag* -7|--conf-dir), pick: '^[^,]+'}
    syntax: ini
needs:
  - listen: {value: [$(flag -p|--port), $(conf port), "53"], except: "0"}
    why: answers queries
    advice: set port=5353, and map port 53 to it in the Service
---
name: dns-named
match:
  - programs: [named]
runtime: true
skip: $(has -v|-V|-C|-t)
config:
  - file: [$(flag -c), $(exists /etc/bind/named.conf), /etc/named.conf]
    syntax: lines
    include:
      include: {value: $(it), pick: '^"?([^";]+)'}
needs:
  - become: $(flag -u)
    why: switches to user $(it)
    advice: drop "-u $(it)"
  - write-dir: {value: $(conf directory), pick: '^"?([^";]+)'}
    why: refuses a working directory that it cannot write
---
name: dns-nsd
match:
  - programs: [nsd]
runtime: true
skip: $(has -v|-h)
config:
  - file: [$(flag -c), /etc/nsd/nsd.conf]
    syntax: ini
    include:
      include: $(it)
needs:
  - listen:
      - {all: [$(flag* -a), $(conf* ip-address|interface)], pick: '@(\d+)$'}
      - $(flag -p)
      - $(conf port)
      - "53"
    why: answers queries
    advice: 'set "port: 5353", and map port 53 to it in the Service'
