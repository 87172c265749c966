files:
  /usr/bin/supervisord: "#!/usr/bin/python3\n"
  /usr/bin/python3: program
  /etc/supervisor/supervisord.conf: |
    [unix_http_server]
    file=/var/run/supervisor.sock ; the socket
    [supervisord]
    user=root
    childlogdir=/var/log
    [include]
    files = conf.d/*.conf
  /etc/supervisor/conf.d/web.conf: |
    [program:web]
    command=python3 -m http.server %(ENV_PORT)s
    user=app
    [program:later]
    command=python3 -m http.server 81
    autostart=false
cases:
  - name: users, logs and the program that it starts
    run: supervisord -n
    env: [PORT=80]
    denied:
      - root /etc/supervisor/supervisord.conf:4 + copy /etc/supervisor/supervisord.conf
      - root /etc/supervisor/conf.d/web.conf:3 + copy /etc/supervisor/conf.d/web.conf
      - replace /run/supervisor.sock
      - write /supervisord.log
      - write /var/log
      - listen 80
  - name: as root
    run: supervisord -n
    root: true
  - name: the program gets its directory and environment
    run: supervisord -nc /srv/own.conf
    files:
      /srv/own.conf: |
        [supervisord]
        logfile=/dev/null
        [program:job]
        command=sh -ec 'date > $OUT'
        directory=%(here)s
        environment=A="1,2",
          OUT="stamp"
    denied: [write /srv/stamp]
