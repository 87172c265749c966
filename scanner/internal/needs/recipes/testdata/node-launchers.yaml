files:
  /usr/bin/node: program
  /usr/bin/pm2-runtime: program
  /usr/bin/forever: program
  /usr/bin/node-red: program
  /usr/bin/n8n: program
  /usr/bin/vite: program
  /usr/bin/pnpm: -> /usr/lib/node_modules/corepack/dist/pnpm.js
  /usr/lib/node_modules/corepack/dist/pnpm.js: "#!/usr/bin/env node\n"
  /usr/bin/prisma: -> /srv/node_modules/prisma/build/index.js
  /srv/node_modules/prisma/build/index.js: "#!/usr/bin/env node\n"
  /srv/node_modules/@prisma/engines/:
cases:
  - name: PM2
    run: pm2-runtime start app.js
    denied: [write /.pm2 + set-env PM2_HOME=/tmp/pm2]
  - name: PM2 with its home moved
    run: pm2-runtime ecosystem.config.js
    env: [PM2_HOME=/tmp/pm2]
  - name: forever
    run: forever app.js
    denied: [write /.forever + set-env FOREVER_ROOT=/tmp/forever]
  - name: Corepack has to download
    run: pnpm start
    denied: [write /.cache/node/corepack]
  - name: Corepack has it
    run: pnpm start
    env: [COREPACK_HOME=/opt/corepack]
    files: {/opt/corepack/v1/pnpm/9.1.0/: ''}
  - name: Prisma lacks its engines
    run: prisma migrate deploy
    denied: [write /srv/node_modules/@prisma/engines]
  - name: Prisma has them
    run: prisma migrate deploy
    files: {/srv/node_modules/@prisma/engines/schema-engine-debian: program}
  - name: Vite 5
    run: vite preview
    dir: /srv
    files: {/srv/vite.config.mjs: x}
    denied: [write /srv]
  - name: Vite 6 with a place for the copy
    run: vite preview
    dir: /srv
    files: {/srv/vite.config.mjs: x, /srv/node_modules/vite/package.json: '{"version": "6.1.0"}', /srv/node_modules/.vite-temp/ 775: ''}
  - name: Node-RED
    run: node-red
    denied: [write /.node-red]
  - name: Node-RED with its directory moved
    run: node-red --userDir /tmp/red
  - name: n8n
    run: n8n start
    denied: [write /.n8n]
