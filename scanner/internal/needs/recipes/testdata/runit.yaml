files:
  /usr/bin/runsvdir: program
  /usr/bin/runsv: program
  /usr/bin/memcached: program
  /etc/service/a/run: "#!/bin/sh\nexec memcached -p 81"
  /etc/service/b/run: "#!/bin/sh\nexec memcached -p 82"
  /etc/service/b/down:
  /etc/service/b/supervise: -> /tmp/b
cases:
  - name: a directory of services
    run: runsvdir -P /etc/service
    denied: [write /etc/service/a/supervise, listen 81]
  - name: one service with its state in /tmp
    run: runsv /etc/service/b
