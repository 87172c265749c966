#!/bin/sh
set -e
date > "$STORE_DATA/state"
