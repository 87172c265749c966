name: npm
match:
  - programs: [npm, npx, yarn, yarnpkg, pnpm]
    script: true
skip: $(word 1) is -v|--version|-h|--help
setup: $(arg 1) is config
flags: [--loglevel, -w, --workspace]
vars:
  project: {value: [$(flag --prefix|--cwd|--dir|-C), $(cwd)], in: $(cwd)}
  cache: [$(flag --cache), $(env npm_config_cache|NPM_CONFIG_CACHE), $(conf cache), $(env HOME)/.npm]
  script:
    - {value: $(arg 2), if: $(arg 1) is run|run-script}
    - {value: $(arg 1), if: $(arg 1) is start|test}
    - {value: $(arg 1), if: $(name) is yarn.*|pnpm}
  installing: {value: $(arg 1), pick: '^(?:install|i|ci|add|update)$', unless: $(name) is npx}
  extra: [{value: $(args), pick: '(?:^| )--( .*)'}, '']
  path: PATH=$(project)/node_modules/.bin:$(env PATH)
config:
  - file: {all: [$(env HOME)/.npmrc, $(project)/.npmrc]}
    syntax: ini
    optional: true
    level: tolerated
  - file: $(project)/package.json
    syntax: yaml
    optional: true
needs:
  - if: $(installing)
    needs:
      - write-dir: $(cache)
        if: $(name) is npm
        tree: true
        why: keeps what it downloads
        set-env: npm_config_cache=/tmp/npm
      - own: $(exists $(cache)/_cacache/content-v2)
        if: $(name) is npm
        level: possible
        why: sets the mode of a cached package when it stores that again
        advice: give it a cache of its own
        set-env: npm_config_cache=/tmp/npm
      - write-dir: $(project)/node_modules
        unless: $(has -g|--global)
        level: likely
        why: installs packages
        advice: install them when the image is built
      - write: $(project)/package-lock.json
        if: $(name) is npm
        unless: [$(has -g|--global|--no-save|--no-package-lock), $(arg 1) is ci]
        level: likely
        why: records what it installed
  - write-dir: $(cache)
    if: $(name) is npm|npx
    level: possible
    why: writes its logs there, and some releases exit if they cannot
    set-env: npm_config_cache=/tmp/npm
  - if: $(name) is npx
    start: {value: $(args), pick: '^(?:-\S+ )*(.*)'}
    env: $(path)
    unless: $(has -p|--package|-c)
    level: likely
  - unless: $(name) is npx
    shell:
      all:
        - $(conf scripts/pre$(script))
        - - $(conf scripts/$(script))$(extra)
          - {value: node server.js, if: [$(script) is start, $(exists $(project)/server.js)]}
    dir: $(project)
    env: $(path)
