files:
  /usr/sbin/haproxy: program
  /etc/haproxy/10-global.cfg: |
    global
      chroot /var/lib
      user app
      group app
      pidfile /run/haproxy.pid
      stats socket /run/admin.sock mode 660
  /etc/haproxy/20-web.cfg: |
    userlist admins
      user admin insecure-password x
    frontend web
      bind ":${PORT-80},ipv6@:81" ssl crt /etc/site.pem
    backend app
      server old 127.0.0.1:82
  /etc/haproxy/30-old.cfg.bak: bind :83
  /etc/site.pem 600: x
cases:
  - name: a directory of configs
    run: haproxy -W -db -f /etc/haproxy
    denied:
      - root /etc/haproxy/10-global.cfg:2 + copy /etc/haproxy/10-global.cfg
      - root /etc/haproxy/10-global.cfg:3 + copy /etc/haproxy/10-global.cfg
      - write /run/haproxy.pid
      - replace /run/admin.sock
      - listen 80
      - listen 81
      - read /etc/site.pem
  - name: root lacks only chroot
    run: haproxy -f /etc/haproxy
    root: true
    denied: ['root /etc/haproxy/10-global.cfg:2 + copy /etc/haproxy/10-global.cfg']
  - name: config test
    run: haproxy -c -f /etc/haproxy/10-global.cfg
