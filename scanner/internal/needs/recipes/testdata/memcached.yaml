files:
  /usr/bin/memcached: program
cases:
  - name: user and pid file do no harm
    run: memcached -u app -P /run/memcached.pid
  - name: low port
    run: memcached -p211 -l 127.0.0.1:212,::1
    denied: [listen 211, listen 212]
  - name: socket
    run: memcached -s /run/memcached.sock
    denied: [replace /run/memcached.sock]
