#!/bin/sh
set -eu
dest=${BACKUP_DIR:-/backups}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -czf "$work/content.tgz" -C /srv content
mv "$work/content.tgz" "$dest/content-$(date +%s).tgz"
if [ "$(id -u)" -eq 0 ]; then
    chown -R 1000:1000 "$dest"
fi
