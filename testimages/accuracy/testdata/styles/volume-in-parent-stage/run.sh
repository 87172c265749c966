#!/bin/sh
set -e
date > /var/cache/app/index
