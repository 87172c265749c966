name: rsync
match:
  - programs: [rsync]
    unless: $(has --daemon)
skip: $(has --version|--help|-n|--dry-run|--list-only)
setup: $(name)
flags: [-e, --rsh, --exclude, --include, --exclude-from, --include-from, --files-from, -f, --filter, --chown, --chmod, --timeout, --bwlimit]
switches: [-v, -l, -D, -z, -q, -h, -u, -c, -g, -o, -P]
vars:
  source: {value: $(arg 1), except: '[^/]*:.*'}
  target: {value: $(arg 2), except: '[^/]*:.*', unless: $(arg 3)}
  # With a slash at its end, the source's content goes into the target itself.
  into: {value: $(target), if: [$(has -r|--recursive|-a|--archive), '$(arg 1) is .*/\.?']}
needs:
  - read: $(source)
    tree: true
    unless: $(has --exclude*|--files-from|-f|--filter)
    why: copies this
  - write-dir: [$(into), {value: $(exists $(target)), unless: '$(base $(target)) is .+\..+'}, $(dir $(target))]
    why: copies files here
  - own: $(exists $(into))
    if: $(has -a|--archive|-t|--times)
    unless: $(has -O|--omit-dir-times|--no-t|--no-times)
    why: copies times onto it
    advice: give rsync --omit-dir-times and --no-perms
