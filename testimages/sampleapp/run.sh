#!/bin/sh
set -e
. /etc/guestbook/settings.sh
date >> /data/starts
echo "$GREETING" > "$SITE/index.html"
exec httpd -f -p 8080 -h "$SITE"
