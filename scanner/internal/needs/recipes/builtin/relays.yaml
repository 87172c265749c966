name: socat
match:
  - programs: [socat, socat1]
needs:
  - listen: {value: $(word*), pick: '(?i)^(?:tcp|udp|sctp|openssl|ssl)[46]?-(?:l|listen|recv|recvfrom):(\d+)'}
    why: listens
    advice: listen on a port above 1023
  - replace: {value: $(word*), pick: '(?i)^unix-(?:l|listen|recv|recvfrom):([^,]+)'}
    why: makes its socket
  - become: {value: $(word*), pick: ',(?:su|su-d|substuser|setuid)=([^,]+)'}
    why: switches to user $(it)
    advice: drop the option that names the user
---
name: netcat
match:
  - programs: [nc, nc.openbsd, nc.traditional, ncat, netcat]
    if: $(has -l|--listen)
flags: [-c, -e, -i, -q, -s, -w]
switches: [-4, -6, -d, -k, -n, -N, -u, -v]
needs:
  - listen: {value: [$(flag -p), $(arg)], pick: ^\d+$}
    why: listens
    advice: listen on a port above 1023
