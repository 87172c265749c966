files:
  /usr/lib/postgresql/15/bin/postgres: program
  /usr/lib/postgresql/15/bin/initdb: program
  /usr/lib/postgresql/15/bin/pg_ctl: program
  /run/postgresql/ 755 1500:
  /srv/data/ 1777 1500:
cases:
  - name: initdb in a directory of the image
    run: /usr/lib/postgresql/15/bin/initdb -U postgres
    env: [PGDATA=/srv/data]
    denied: [own /srv/data + set-env PGDATA=/srv/data/pgdata]
  - name: initdb in a new directory, then the server
    run: sh -ec "cd /usr/lib/postgresql/15/bin; ./initdb; ./pg_ctl -w start"
    env: [PGDATA=/srv/data/pgdata]
    denied: [write /run/postgresql]
  - name: socket moved on the command line
    run: sh -ec "cd /usr/lib/postgresql/15/bin; ./initdb /tmp/db; ./postgres -D /tmp/db -c unix_socket_directories=/tmp --port=543"
    denied: [listen 543]
  - name: no passwd entry
    run: /usr/lib/postgresql/15/bin/initdb -D /tmp/db
    files:
      /etc/passwd 664: "root:x:0:0::/root:/bin/sh\n"
    denied: [passwd CMD]
  - name: Debian's cluster
    run: pg_ctlcluster --foreground 15 main start
    files:
      /usr/bin/pg_ctlcluster: program
      /etc/postgresql/15/main/postgresql.conf: "data_directory = '/srv/data' # here\ninclude_dir = 'conf.d'"
      /etc/postgresql/15/main/conf.d/tls.conf: "unix_socket_directories = ''\nssl = on\nssl_key_file = '/etc/db.key'"
      /etc/db.key 600 1500: x
    denied: [own /srv/data, own /etc/db.key, read /etc/db.key]
  - name: conda-forge keeps its socket in /tmp
    run: sh -ec "/opt/conda/bin/initdb -D /tmp/db; /opt/conda/bin/postgres -D /tmp/db"
    files: {/opt/conda/bin/initdb: program, /opt/conda/bin/postgres: program}
  - name: version
    run: /usr/lib/postgresql/15/bin/postgres --version
    env: [PGDATA=/srv/data]
