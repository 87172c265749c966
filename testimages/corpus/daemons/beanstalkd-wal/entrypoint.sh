#!/bin/sh
set -e
if [ -n "$WAL_DIR" ]; then
    set -- -b "$WAL_DIR" "$@"
fi
exec beanstalkd -l 0.0.0.0 -p "${PORT:-11300}" "$@"
