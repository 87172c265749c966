#!/bin/sh
set -e
cat > /tmp/pgbouncer.ini <<INI
[databases]
* = host=${DB_HOST:-127.0.0.1}
[pgbouncer]
listen_addr = 0.0.0.0
listen_port = 6432
auth_type = any
unix_socket_dir =
INI
exec "$@"
