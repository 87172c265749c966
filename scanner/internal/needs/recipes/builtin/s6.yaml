name: s6-overlay
match:
  - programs: [init]
    script: true
    if: $(exists /package/admin/s6-overlay* /etc/s6/init/init-stage1)
vars:
  services: /etc/s6-overlay/s6-rc.d
  bundles: {all: [$(services), /etc/s6-overlay/user-bundles.d]}
  excused:
    value: $(env S6_YES_I_WANT_A_WORLD_WRITABLE_RUN_BECAUSE_KUBERNETES)
    except: '0'
    unless: $(groups) is 0:0
  groups: $(account gid):$(group /run)
needs:
  - write-dir: /run
    why: keeps its supervision tree
    advice: RUN chgrp 0 /run && chmod 775 /run
  # Read: libexec/preinit of just-containers/s6-overlay. Before 3.2 it gives /run to its user, which only the owner may.
  - own: /run
    if: $(exists /package/admin/s6-overlay-3.[01].*)
    unless: $(exists /package/admin/s6-overlay-3.[2-9].*)
    why: changes the owner of /run
    advice: use s6-overlay 3.2 or later, which accepts a /run of group 0
  # The variable does not count where both the process and /run are in group 0.
  - own: /run
    if: ['$(mode /run) is .*[2367]', $(exists /package/admin/s6-overlay*)]
    unless: $(excused)
    level: likely
    why: refuses a world-writable /run that it does not own
    advice: RUN chgrp 0 /run && chmod 775 /run
  - for: $(exists* /etc/cont-init.d/*)
    needs:
      - start: $(it)
        if: $(env S6_BEHAVIOUR_IF_STAGE2_FAILS) is 2
      - start: $(it)
        unless: $(env S6_BEHAVIOUR_IF_STAGE2_FAILS) is 2
        level: possible
  - start: {value: $(content* $(exists* $(services)/*/up)), pick: '(?m)^/.*'}
    level: possible
  - start: $(exists* /etc/services.d/*/run)
  - for: $(base* $(dir* $(exists* $(services)/*/run)))
    needs:
      - start: $(services)/$(it)/run
        if: $(exists $(bundles)/user/contents.d/$(it))
      # The others run if a service depends on them.
      - start: $(services)/$(it)/run
        unless: $(exists $(bundles)/user/contents.d/$(it))
        level: possible
  - start: $(args)
---
name: s6-svscan
match:
  - programs: [s6-svscan]
flags: [-c, -C, -d, -L, -t, -X]
vars:
  scanned: {value: [$(arg 1), $(cwd)], in: $(cwd)}
needs:
  - write-dir: $(scanned)/.s6-svscan
    why: keeps its lock and control pipe
  - for: $(dir* $(exists* $(scanned)/*/run))
    unless: $(base $(it)) is \..*
    needs:
      - write-dir: $(it)
        why: keeps the state of the service
      - start: $(it)/run
        unless: $(exists $(it)/down)
        dir: $(it)
---
name: s6-with-contenv
match:
  - programs: [with-contenv]
    script: true
needs:
  - start: $(args)
---
name: s6-execline
match:
  - programs: [execlineb]
vars:
  script: $(content $(arg 1))
needs:
  - become: {value: $(script), pick: '(?m)^\s*s6-setuidgid ([^:\s]+)'}
    why: switches to user $(it)
    edit: delete s6-setuidgid $(it)
  # A script is a chain of helpers that ends in the program.
  - start: {value: $(script), pick: '(?m)^[ \t]*([^#\s}].*)\s*\z'}
    dir: {value: $(script), pick: '(?m)^\s*cd (\S+)'}
    level: likely
