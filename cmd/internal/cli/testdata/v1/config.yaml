version: 1
defaults:
  fail-on: warning
  fail-on-unknown: false
  baseline: baseline.json
  format: text
  profile: restricted-v2
  jobs: 2
  timeout: 10m
  no-cache: true
  tls-verify: true
images:
  - image: quay.example/shop/*
    profile: restricted-v3
    platform: linux/amd64
    writable: [/var/cache/web]
    assume-volume: [/var/cache/web]
    env: {MODE: production}
    entrypoint: [/app/run.sh]
    args: [serve]
    read-only: false
    low-ports: true
waivers:
  - rule: unwritable-path
    path: /opt/**
    image: quay.example/shop/web
    reason: a volume covers it
    expires: 2999-12-31
  - workload: StatefulSet/shop/db
    reason: it has its own SCC
