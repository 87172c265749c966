#!/bin/sh
set -eu
for file in /www/*.js; do
    sed -i "s,@API_URL@,${API_URL:-/api/v1}," "$file"
done
exec "$@"
