files:
  /usr/bin/npm: "#!/usr/bin/env node\n"
  /usr/bin/node: program
  /srv/node_modules/.bin/memcached: program
  /srv/package.json: '{"scripts": {"prestart": "date > stamp", "start": "memcached", "start:low": "memcached -p 80"}}'
cases:
  - name: start
    run: npm start -- -p 81
    dir: /srv
    denied: [possible write /.npm + set-env npm_config_cache=/tmp/npm, write /srv/stamp, listen 81]
  - name: another script, with the cache moved
    run: npm --prefix /srv run start:low
    env: [NPM_CONFIG_CACHE=/tmp/npm]
    denied: [listen 80]
  - name: install
    run: npm ci
    dir: /srv
    denied: [write /.npm + set-env npm_config_cache=/tmp/npm, write /srv/node_modules]
  - name: install beside a cache that the build filled
    run: npm ci --cache /cache -g
    files:
      /cache/ 777:
      /cache/_cacache/ 777 1500:
      /cache/_cacache/content-v2/ 777 1500:
    denied: [possible own /cache/_cacache/content-v2 + set-env npm_config_cache=/tmp/npm]
  - name: version
    run: npm --version
