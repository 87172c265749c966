name: mysql
match:
  - programs: [mysqld, mariadbd]
  - programs: [mysqld_safe, mariadbd-safe, mysql_install_db, mariadb-install-db]
    script: true
skip: $(has -V|--version|-?|--help|--print-defaults|--validate-config)
vars:
  installing: {value: $(name), pick: .*install.db}
  data:
    - $(flag -h|--datadir|--ldata)
    - $(conf mysqld/datadir|server/datadir|mariadb*/datadir)
    - {value: /var/lib/mysql, if: $(prefix) is /usr|/}
    - $(prefix)/data
config:
  - file:
      - $(flag --defaults-file)
      - all:
          - /etc/my.cnf
          - /etc/mysql/my.cnf
          - $(prefix)/etc/my.cnf
          - $(prefix)/conf/my.cnf
          - $(env MYSQL_HOME)/my.cnf
          - $(flag --defaults-extra-file)
    unless: $(has --no-defaults)
    syntax: ini
    optional: true
    level: possible
    include:
      '!include': $(it)
      '!includedir': $(it)/*.cnf
needs:
  - write-dir: $(data)
    why: keeps its data
  - write-dir: $(data)
    tree: true
    level: likely
    why: changes its tables
  - if: $(installing)
    become: [$(flag --user), $(conf mysqld/user|server/user|mariadb*/user)]
    why: gives the data directory to $(it)
    advice: leave out --user, and "user" in the server's options
  - unless: $(installing)
    needs:
      - write: [$(flag --log-error), $(conf mysqld/log-error|server/log-error|mariadb*/log-error|mysqld_safe/log-error)]
        except: stderr|-.*
        in: $(data)
        level: likely
        why: opens its error log
      - write-dir: [$(flag -t|--tmpdir), $(conf mysqld/tmpdir|server/tmpdir|mariadb*/tmpdir), $(env TMPDIR), /tmp]
        pick: '[^:]+'
        why: makes temporary files
  - unless: [$(installing), $(has --initialize|--initialize-insecure|--bootstrap)]
    needs:
      - listen:
          - $(flag --socket)
          - $(conf mysqld/socket|server/socket|mariadb*/socket|client-server/socket)
          - $(env MYSQL_UNIX_PORT)
          - {value: /run/mysqld/mysqld.sock, if: [$(prefix) is /usr|/, $(exists /run/mysqld /etc/mysql/debian-start)]}
          - /tmp/mysql.sock
        why: makes its socket
        advice: set "socket = /tmp/mysql.sock" for the server and its clients
      - write: [$(flag --pid-file), $(conf mysqld/pid-file|server/pid-file|mariadb*/pid-file)]
        in: $(data)
        why: writes its pid file
      - listen: [$(flag -P|--port), $(conf mysqld/port|server/port|mariadb*/port|client-server/port)]
        unless: $(has --skip-networking)
        why: listens
      - write-dir: $(dir* $(conf* mysqld/log-bin|mariadb*/log-bin))
        pick: ^/.*
        why: writes its binary log
      - write: $(conf* */general-log-file|*/slow-query-log-file)
        in: $(data)
        level: possible
        why: writes a query log
      - read: $(conf* mysqld/ssl-key|mysqld/ssl-cert|mariadb*/ssl-key|mariadb*/ssl-cert|*/init-file)
        in: $(data)
        level: likely
        why: loads this file
---
# Their --user is an account of the database, and their socket and port are the server's.
name: mysql-upgrade
match:
  - programs: [mysql_upgrade, mariadb-upgrade, mysqlcheck, mariadb-check]
skip: $(has -V|--version|-?|--help)
needs:
  - read: $(flag --defaults-file|--defaults-extra-file)
    why: reads its options
