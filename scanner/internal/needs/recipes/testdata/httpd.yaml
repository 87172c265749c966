files:
  /usr/sbin/apache2: "program\0 -D HTTPD_ROOT=\"/etc/apache2\"\0 -D SERVER_CONFIG_FILE=\"apache2.conf\"\0 -D DEFAULT_PIDLOG=\"/run/apache2.pid\"\0"
  /var/log/apache2/:
  /etc/apache2/apache2.conf: |
    User www-data
    Define LOGS /var/log/apache2
    ErrorLog ${LOGS}/error.log
    CustomLog "|/usr/bin/rotatelogs x" common
    IncludeOptional mods-enabled/*.load
    Listen ${PORT}
    <IfModule mod_ssl.c>
      Listen 443
    </IfModule>
    <IfDefine !QUIET>
      TransferLog ${LOGS}/access.log
    </IfDefine>
cases:
  - name: Debian
    run: apache2 -DFOREGROUND
    env: [PORT=80]
    denied: [listen 80, replace /run/apache2.pid, write /var/log/apache2/error.log, write /var/log/apache2/access.log]
  - name: modules and defines
    run: apache2 -D QUIET -c "PidFile /tmp/pid"
    env: [PORT=8080]
    files:
      /etc/apache2/mods-enabled/ssl.load: LoadModule ssl_module /usr/lib/mod_ssl.so
    denied: [listen 443, write /var/log/apache2/error.log]
  - name: config test
    run: apache2 -t
  - name: official layout
    run: /usr/local/apache2/bin/httpd -DFOREGROUND
    files:
      /usr/local/apache2/bin/httpd: program
      /usr/local/apache2/logs/:
      /usr/local/apache2/conf/httpd.conf: "ServerRoot \"/usr/local/apache2\"\nListen 80\nErrorLog /dev/stderr"
    denied: [listen 80, replace /usr/local/apache2/logs/httpd.pid]
  - name: BusyBox is another program
    run: httpd -f -p 8080
    files:
      /usr/bin/httpd: program
