files:
  /usr/sbin/mariadbd: program
  /usr/sbin/mysqld: -> mariadbd
  /var/lib/mysql/ 755 1500:
  /run/mysqld/ 755 1500:
  /etc/mysql/my.cnf: "[client]\nport = 1\n!includedir /etc/mysql/conf.d/"
  /etc/mysql/conf.d/server.cnf: "[mysqld]\nuser = app\npid_file = /run/mysqld/mysqld.pid"
cases:
  - name: Debian
    run: mysqld
    denied: [write /var/lib/mysql, write /run/mysqld/mysqld.pid, replace /run/mysqld/mysqld.sock]
  - name: official image
    run: mysqld --user=app
    files: {/var/lib/mysql/ 1777 1500: '', /run/mysqld/ 1777 1500: ''}
  - name: asked for its settings
    run: mysqld --verbose --help
  - name: the installer changes owners
    run: mariadb-install-db --datadir=/tmp/db
    files:
      /usr/bin/mariadb-install-db: "#!/bin/sh\nmkdir /never"
    denied: ['root /etc/mysql/conf.d/server.cnf:2']
  - name: conda-forge
    run: /opt/conda/bin/mysqld --no-defaults
    files: {/opt/conda/bin/mysqld: program, /opt/conda/data/: ''}
    denied: [write /opt/conda/data]
  - name: an upgrade logs in, and switches to no user
    run: mysql_upgrade -u root --socket=/run/mysqld/mysqld.sock
    files: {/usr/bin/mysql_upgrade: program}
  - name: an upgrade with private options
    run: mariadb-upgrade --defaults-file=/etc/mysql/admin.cnf
    files: {/usr/bin/mariadb-upgrade: program, /etc/mysql/admin.cnf 600 1500: '[client]'}
    denied: [read /etc/mysql/admin.cnf]
