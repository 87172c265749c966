files:
  /usr/sbin/squid: program
  /etc/squid/squid.conf: |
    http_port 3128
    include /etc/squid/conf.d/*.conf
  /var/log/squid/ 755 1500:
cases:
  - name: as packaged
    run: squid -N
    denied: [write /run/squid.pid, write /var/log/squid/access.log]
  - name: with no files
    run: squid -N
    files:
      /etc/squid/conf.d/container.conf: "pid_filename none\naccess_log none"
