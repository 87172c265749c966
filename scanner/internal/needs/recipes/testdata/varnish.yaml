files:
  /usr/sbin/varnishd: program
  /var/lib/varnish/:
cases:
  - name: defaults
    run: varnishd -F -f /etc/varnish/default.vcl
    denied: [write /var/lib/varnish, listen 80]
  - name: ready
    run: varnishd -F -b web:80 -a http=:8080,HTTP -n /tmp/varnish -j none
  - name: as the package's unit starts it
    run: varnishd -F -j unix,user=vcache -a :6081 -n /tmp/varnish -P /run/varnish.pid
    denied: [root CMD, write /run/varnish.pid]
