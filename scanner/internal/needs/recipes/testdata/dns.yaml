files:
  /usr/sbin/dnsmasq: program
  /usr/sbin/named: program
  /usr/sbin/nsd: program
  /etc/dnsmasq.d/high.conf: port=5353
  /etc/bind/named.conf: |
    // Options come first.
    include "/etc/bind/options";
  /etc/bind/options: |
    options {
      // directory "/tmp";
      directory "/var/cache/bind";
    };
  /var/cache/bind/ 755 1500:
  /etc/nsd/nsd.conf: |
    server:
      verbosity: 1
    include: "/etc/nsd/conf.d/*.conf"
cases:
  - name: dnsmasq on its default port
    run: dnsmasq -k
    denied: [listen 53]
  - name: dnsmasq moved by a directory of settings
    run: dnsmasq -k --conf-dir=/etc/dnsmasq.d,*.conf
  - name: dnsmasq with no DNS
    run: dnsmasq -k --port=0
  - name: named
    run: named -g
    denied: [write /var/cache/bind]
  - name: nsd on its default port
    run: nsd -d
    denied: [listen 53]
  - name: nsd moved by an address
    run: nsd -d
    files:
      /etc/nsd/conf.d/high.conf: "server:\n  ip-address: 0.0.0.0@5353"
