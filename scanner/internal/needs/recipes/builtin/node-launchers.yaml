# Run: PM2 from the npm registry. See also novuhq/novu#5412.
name: node-pm2
match:
  - programs: [pm2, pm2-runtime, pm2-docker, pm2-dev]
runtime: true
flags: [-i, --instances, -n, --name, --env, --only]
vars:
  script: {value: $(arg*), except: '.*(config|ecosystem|process|pm2).*', pick: '^.*\.[cm]?js$'}
needs:
  - write-dir: [$(env PM2_HOME), $(env HOME)/.pm2]
    why: keeps its sockets, pids and logs
    set-env: PM2_HOME=/tmp/pm2
  - write-dir: {all: [$(exists* $(env PM2_HOME)/logs $(env PM2_HOME)/pids), {value: $(exists* $(env HOME)/.pm2/logs $(env HOME)/.pm2/pids), unless: $(env PM2_HOME)}]}
    level: likely
    why: keeps its pids and logs
    set-env: PM2_HOME=/tmp/pm2
  - start: node $(script)
    level: likely
---
# Run: forever from the npm registry. The variable is from its lib/forever.js.
name: node-forever
match:
  - programs: [forever]
runtime: true
needs:
  - write-dir: [$(flag -p), $(env FOREVER_ROOT), $(env HOME)/.forever]
    level: likely
    why: keeps its pids and sockets
    set-env: FOREVER_ROOT=/tmp/forever
---
# Only read: getCorepackHomeFolder in its source, and papra-hq/papra#349. Its yarn and pnpm download the real ones.
name: node-corepack
match:
  - programs: [yarn, yarnpkg, pnpm, pnpx]
    if: $(program) is .*/corepack/.*
vars:
  cache: [$(env COREPACK_HOME), $(env XDG_CACHE_HOME)/node/corepack, $(env HOME)/.cache/node/corepack]
  manager: {value: $(name), pick: '^(?:yarn|pnp)'}
needs:
  - read: $(cache)
    level: likely
    why: looks for the package manager that Corepack has downloaded
  - write-dir: $(cache)
    unless: $(exists $(cache)/v1/$(manager)*/* $(cache)/$(manager)*/*)
    level: likely
    why: has Corepack download the package manager
    advice: set COREPACK_HOME to a place outside HOME, and run "corepack install" when the image is built
---
# Run: Prisma 5 from the npm registry, without its engines. See also umami-software/umami#3397.
name: node-prisma
match:
  - programs: [prisma]
    script: true
    if: $(arg 1) is migrate|db|generate
runtime: true
vars:
  modules: [{value: $(program), pick: '^(.*/node_modules)/prisma/'}, $(cwd)/node_modules]
  engines: $(exists $(modules)/@prisma/engines)
needs:
  - write-dir: $(engines)
    unless: [$(exists $(engines)/*-engine*), $(env PRISMA_SCHEMA_ENGINE_BINARY|PRISMA_MIGRATION_ENGINE_BINARY)]
    level: likely
    why: downloads its engines
    advice: let the install scripts run when the image is built
  - write-dir: $(modules)/.prisma
    if: $(arg 1) is generate
    tree: true
    level: possible
    why: writes its client, unless the schema names another place
    advice: run "prisma generate" when the image is built
---
# Run: vite preview, release 5 from the npm registry. From release 6 the file goes into node_modules if it can.
name: node-vite
match:
  - programs: [vite]
    script: true
    unless: [$(has -v|--version|-h|--help), $(flag --configLoader) is runner|native]
runtime: true
flags: [--host, --mode, -m]
vars:
  new: {value: $(content node_modules/vite/package.json), pick: '"version": ?"([6-9]|\d\d)\.'}
  module: [$(exists vite.config.mjs vite.config.mts), {value: $(exists vite.config.js vite.config.ts), if: '$(content package.json) is (?s).*"type": ?"module".*'}]
needs:
  - write-dir: [{value: node_modules/.vite-temp, if: $(new), unless: $(writable $(cwd))}, $(cwd)]
    if: $(module)
    level: likely
    why: writes a compiled copy of its configuration
    advice: serve the built files with a web server
  - write-dir: node_modules/.vite
    unless: $(arg 1) is preview|build
    level: possible
    why: keeps the dependencies that it has bundled
  - listen: $(flag --port)
    why: listens
---
# Run: Node-RED 3 from the npm registry. The flags are from its red.js.
name: node-red
match:
  - programs: [node-red]
  - programs: [node]
    after: node-red/red.js
runtime: true
skip: $(has --help|-?)
needs:
  - write-dir: [$(flag -u|--userDir), {value: $(env HOME)/.node-red, unless: $(has -s|--settings|-D|--define)}]
    level: likely
    why: keeps its flows and settings
  - listen: $(flag -p|--port)
    why: listens
---
# Only read: reports of "EACCES: mkdir '/home/node/.n8n'", such as MrOplus/n8n#8.
name: node-n8n
match:
  - programs: [n8n]
runtime: true
skip: $(has --version|--help)
needs:
  - write-dir: [$(env N8N_USER_FOLDER)/.n8n, $(env HOME)/.n8n]
    level: likely
    why: keeps its settings and its database
