#!/bin/sh
set -e
echo started >> logs/run.log
