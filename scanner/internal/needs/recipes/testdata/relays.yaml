files:
  /usr/bin/socat: program
  /usr/bin/nc: program
cases:
  - name: low port
    run: socat TCP-LISTEN:80,fork TCP:db:5432
    denied: [listen 80]
  - name: low port of the upstream
    run: socat -d TCP4-LISTEN:8080,fork TCP:web:80
  - name: socket and user
    run: socat UNIX-LISTEN:/run/a.sock,su=app -
    denied: [replace /run/a.sock, root CMD]
  - name: nc listens
    run: nc -lk 80
    denied: [listen 80]
  - name: nc listens, as busybox spells it
    run: nc -lp 81 -e true
    denied: [listen 81]
  - name: nc connects
    run: nc -z web 80
