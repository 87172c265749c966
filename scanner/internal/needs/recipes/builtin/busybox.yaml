name: busybox-httpd
match:
  - programs: [httpd]
    if: $(base $(program)) is busybox.*
  # The official image's applets are hard links.
  - programs: [httpd]
    if: $(exists $(dir $(program))/busybox)
    unless: $(built HTTPD_ROOT)
flags: [-r]
switches: [-f, -v]
skip: $(has -d|-e|-m|--help)
vars:
  home: [{value: $(flag -h), in: $(cwd)}, $(cwd)]
needs:
  - search: $(flag -h)
    why: serves files from here
  - listen: [$(flag -p), "80"]
    unless: $(has -i)
    why: listens
    advice: give httpd a port above 1023, as in -p 8080
  - become: {value: $(flag -u), pick: '^[^:]+'}
    unless: $(has -i)
    why: switches to user $(it)
    advice: leave out -u
  - read: $(flag -c)
    in: $(home)
    why: loads its config
  - read: $(exists $(home)/index.html)
    level: likely
    why: serves this page
  # Without -h it may stand in /, most of which nobody asks for.
  - read: $(flag -h)
    tree: true
    level: possible
    why: serves these files
