files:
  /usr/bin/node: program
  /srv/node_modules/.bin/next: "#!/usr/bin/env node\n"
  /srv/server.js: x
  /srv/.next/required-server-files.json: '{}'
  /srv/.next/prerender-manifest.json: '{"routes": {"/": {"initialRevalidateSeconds": false}}}'
  /srv/.next/server/:
cases:
  - name: standalone
    run: node server.js
    dir: /srv
    env: [PORT=80]
    denied: [possible write /srv/.next/cache, listen 80]
  - name: pages that revalidate
    run: node_modules/.bin/next start
    dir: /srv
    files:
      /srv/.next/prerender-manifest.json: '{"routes": {"/": {"initialRevalidateSeconds": 60}}}'
    denied: [possible write /srv/.next/cache, possible write /srv/.next/server]
  - name: development server
    run: node_modules/.bin/next dev
    dir: /srv
    denied: [write /srv/.next]
