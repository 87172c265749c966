#!/bin/sh
set -e
syslogd -n -O /var/log/messages 2>/dev/null &
logger -t report starting || true
if [ -w /var/log ]; then log=/var/log/report.log; else log=/dev/null; fi
wc -l /etc/passwd | tee -a "$log"
