files:
  /usr/sbin/nginx: "program\0configure arguments: --prefix=/usr/share/nginx --conf-path=/etc/nginx/nginx.conf --with-cc-opt='-g -O2'
    --error-log-path=stderr --http-log-path=/var/log/nginx/access.log --pid-path=/run/nginx.pid --without-http_scgi_module
    --without-http_uwsgi_module --without-http_fastcgi_module --http-client-body-temp-path=/var/lib/nginx/body --http-proxy-temp-path=/var/lib/nginx/proxy\0"
  /var/lib/nginx/:
  /var/log/nginx/:
  /etc/nginx/nginx.conf: |
    user www-data;
    http {
      include conf.d/*.conf;
    }
  /etc/nginx/conf.d/site.conf: |
    upstream app { server app:81; }
    server {
      listen [::]:80 default_server;
      # listen 443 ssl;
    }
cases:
  - name: compiled-in defaults
    run: nginx -g "daemon off;"
    denied: [listen 80, write /run/nginx.pid, write /var/log/nginx/access.log, create /var/lib/nginx/body, create /var/lib/nginx/proxy]
  - name: as root
    run: nginx
    root: true
  - name: version
    run: nginx -V
  - name: unprivileged
    run: nginx -c /etc/own.conf -g "pid /tmp/pid;"
    files:
      /etc/own.conf: |
        error_log stderr;
        http {
          client_body_temp_path /tmp/body; proxy_temp_path /tmp/proxy;
          server { listen 8080; listen unix:/tmp/nginx.sock; access_log off; }
        }
  - name: closed key and page
    run: nginx -g "pid /tmp/pid;"
    files:
      /var/lib/nginx/ 775:
      /etc/nginx/conf.d/site.conf 600: server { listen 8443 ssl; ssl_certificate_key tls.key; access_log off; root /srv; }
      /etc/nginx/tls.key 600: x
      /srv/index.html 600: x
    denied: [read /etc/nginx/conf.d/site.conf, read /etc/nginx/tls.key, read /srv/index.html, possible read /srv]
  - name: config that is mounted later
    run: nginx -c /config/nginx.conf
    denied: [possible write /run/nginx.pid]
  - name: official layout, told by its directories
    run: nginx
    files:
      /usr/sbin/nginx: program
      /var/cache/nginx/:
      /etc/nginx/nginx.conf: pid /tmp/pid; error_log stderr; http { access_log off; fastcgi_temp_path /tmp; uwsgi_temp_path /tmp; scgi_temp_path /tmp; }
    denied: [create /var/cache/nginx/client_temp, create /var/cache/nginx/proxy_temp]
  - name: conda-forge wrapper and relative paths
    run: /opt/conda/bin/nginx
    files:
      /opt/conda/bin/nginx: "#!/bin/sh\nexec /opt/conda/sbin/nginx -p /opt/conda \"$@\""
      /opt/conda/sbin/nginx: "program\0configure arguments: --conf-path=etc/nginx.conf --error-log-path=var/error.log --pid-path=var/nginx.pid\0"
      /opt/conda/etc/nginx.conf: stream { server { listen 53 udp; } }
      /opt/conda/var/:
    denied: [listen 53, write /opt/conda/var/error.log, write /opt/conda/var/nginx.pid]
