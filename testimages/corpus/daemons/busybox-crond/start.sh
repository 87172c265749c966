#!/bin/sh
set -e
echo "${SCHEDULE:-0 3 * * *} date" >/var/spool/cron/crontabs/root
crond -f -l 8 -L /dev/stdout &
exec httpd -f -p 8080 -h /home
