#!/bin/sh
set -e
date > .cache/started
