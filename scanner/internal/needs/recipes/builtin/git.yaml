name: git
match:
  - programs: [git]
skip: $(has --version|--help)
setup: $(arg 1) is config
flags: [-b, --branch, --depth, -m, --message, -o, --origin, --filter, --initial-branch, --work-tree]
vars:
  here: {value: [$(flag -C), $(cwd)], in: $(cwd)}
  repository: $(dir $(exists $(dir $(dir $(here)))/.git $(dir $(here))/.git $(here)/.git))
  trusted:
    - $(conf safe/directory|safe.directory $(repository))
    - {value: $(conf* safe/directory|safe.directory), pick: '\*$'}
    - {value: $(env* GIT_CONFIG_KEY_*), pick: '(?i)safe\.directory'}
    - $(env GIT_DIR)
    - $(flag --git-dir)
  personal: [$(env GIT_CONFIG_GLOBAL), $(env HOME)/.gitconfig]
  setting: {value: $(arg 3), if: $(arg 1) is config, unless: $(has --get*)}
config:
  - file: {all: [/etc/gitconfig, $(prefix)/etc/gitconfig, $(personal)]}
    syntax: ini
    optional: true
    level: possible
  - text: $(flag* -c)
    syntax: ini
needs:
  - if: [$(setting), $(has --global)]
    needs:
      - replace: $(personal)
        why: writes its settings in HOME
      - makes: $(personal)
        if: $(arg 2) is safe\.directory
        content: "[safe]\ndirectory = $(setting)"
  - if: [$(setting), $(has --system)]
    replace: /etc/gitconfig
    why: writes its system settings
    advice: run this "git config" when the image is built
  - if: $(arg 1) is clone
    write-dir: [$(arg 3), {value: $(arg 2), pick: '([^/:]+?)(?:\.git)?/?$'}]
    in: $(here)
    fresh: true
    why: makes the clone
  - if: $(arg 1) is init
    write-dir: [$(arg 2), .]
    in: $(here)
    why: makes the repository
  - passwd: {value: $(arg*), pick: '^(?:ssh://|[\w.-]+@[\w.-]+:).*'}
    if: $(arg 1) is clone|fetch|pull|push|ls-remote
    why: looks up its user for ssh
  - if: $(arg 1)
    unless: $(arg 1) is clone|init|config|version|help|ls-remote|daemon|credential.*|lfs
    level: likely
    needs:
      - own: $(repository)
        unless: $(trusted)
        why: runs git, which refuses another user's repository
        advice: RUN git config --system --add safe.directory $(it)
      - write-dir: $(repository)/.git
        if: $(arg 1) is add|commit|fetch|pull|checkout|switch|merge|rebase|reset|stash|gc
        tree: true
        why: changes the repository
