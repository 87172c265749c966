#!/bin/sh
set -e
for page in /www/*.html; do
    sed -i "s|@API_URL@|$API_URL|" "$page"
done
exec "$@"
