files:
  /usr/bin/busybox: program
  /usr/bin/httpd: -> busybox
  /www/index.html: hello
cases:
  - name: defaults
    run: httpd -f -h /www
    denied: [listen 80]
  - name: through the multi-call binary
    run: busybox httpd -fv
    denied: [listen 80]
  - name: a hard link
    run: httpd -f
    files:
      /usr/bin/httpd: program
    denied: [listen 80]
  - name: a high port
    run: httpd -fvp 127.0.0.1:8080 -h /www
  - name: another user
    run: httpd -f -p 8080 -u nobody:nogroup
    denied: [root CMD]
  - name: a private config below the home
    run: httpd -f -p 8080 -h /www -c site.conf
    files:
      /www/site.conf 600: "A:*"
    denied: [possible read /www, read /www/site.conf]
  - name: only encodes
    run: httpd -e text
  - name: Apache's config is not its own
    run: httpd -f -p 8080
    files:
      /etc/apache2/httpd.conf: Listen 81
  - name: Apache beside BusyBox
    run: httpd -DFOREGROUND
    files:
      /usr/bin/httpd: "program\0 -D HTTPD_ROOT=\"/etc/apache2\"\0 -D SERVER_CONFIG_FILE=\"httpd.conf\"\0"
      /etc/apache2/httpd.conf: "Listen 81\nErrorLog /dev/stderr\nPidFile /tmp/pid"
    denied: [listen 81]
