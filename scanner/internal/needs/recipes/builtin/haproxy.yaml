name: haproxy
match:
  - programs: [haproxy]
skip: $(has -v|-vv|-vvs|-vq|-vqs|-vqb)
config:
  - file: $(flag* -f)
    in-directory: '*.cfg'
    syntax: lines
    variables:
      pattern: \$\{?(\w+)(?:-([^}]*))?\}?
      value: [$(conf setenv $(it)), $(env $(it)), $(conf presetenv $(it))]
needs:
  - read: {value: $(line* bind), pick: '\bcrt (\S+)'}
    in: [$(conf crt-base), $(cwd)]
    tree: true
    why: loads its certificates
  - read: $(conf* errorfile *)
    why: loads its error pages
  - unless: $(has -c)
    needs:
      - listen: {all: [$(conf* bind), $(conf* stats socket), $(flag -S)]}
        pick: '[^,]+'
        why: listens
        advice: bind to a port above 1023, and to sockets in /tmp
      - write: [$(flag -p), $(conf pidfile)]
        if: $(has -W|-Ws|-D)
        why: writes its pid file
      - root: $(conf chroot)
        capability: SYS_CHROOT
        why: calls chroot
        edit: delete chroot, user and group from the global section
      # In a userlist, "user" and "group" go on with a password or members.
      - become: {value: $(line* user|uid), pick: ^\S+$}
        except: root|0
        why: switches to user $(it)
        edit: delete chroot, user and group from the global section
      - root: {value: $(line* group|gid), pick: ^\S+$}
        except: root|0
        unless: [$(conf userlist), $(conf user|uid)]
        why: switches to group $(it)
        edit: delete chroot, user and group from the global section
