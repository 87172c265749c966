name: varnish
match:
  - programs: [varnishd]
skip: $(has -V|-x|-C)
flags: [-b, -h, -i, -I, -l, -M, -p, -r, -s, -t, -T, -W]
switches: [-F, -d]
needs:
  - become: {value: $(flag -j), pick: '^(?:unix|linux)\b.*'}
    why: switches user, as -j asks
    advice: use "-j none"
  - read: {value: {all: [$(flag* -f), $(flag -S)]}, pick: ^/.*}
    why: loads this file
  - write-dir:
      - {value: [$(flag -n), $(env VARNISH_DEFAULT_N)], pick: ^/.*}
      - $(exists /var/lib/varnish)
    level: likely
    why: compiles its VCL and keeps its shared memory
    advice: add "-n /tmp/varnish"
  - write: $(flag -P)
    why: writes its pid file
  - listen: [{value: $(flag* -a), pick: '^(?:\w+=)?([^,]+)'}, 80]
    why: listens
    advice: use "-a :8080"
