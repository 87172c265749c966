name: ssh
match:
  - programs: [ssh, scp, sftp]
flags: [-b, -c, -D, -E, -J, -l, -L, -o, -p, -P, -R]
vars:
  personal: $(exists $(env HOME)/.ssh/config)
needs:
  - passwd: $(name)
    why: looks up its user, as OpenSSH always does
  - unless: $(has -V)
    needs:
      - read: {all: [$(flag* -i), $(flag -F)]}
        level: likely
        why: reads its key and settings
      - read: $(exists* $(env HOME)/.ssh/id_*)
        except: .*\.pub
        level: possible
        why: tries the keys in HOME
      - own: $(personal)
        unless: [$(flag -F), $(owner $(personal)) is 0]
        level: likely
        why: refuses a config file unless it or root owns the file
        advice: RUN chown 0:0 $(it) && chmod 644 $(it)
      - write: $(env HOME)/.ssh/known_hosts
        level: tolerated
        why: remembers the hosts that it has seen
---
name: ssh-keygen
match:
  - programs: [ssh-keygen]
flags: [-b, -C, -N, -m, -t]
needs:
  - passwd: $(name)
    why: looks up its user, as OpenSSH always does
  - create: $(flag -f)
    fresh: true
    unless: $(has -A|-l|-y|-e|-i|-F|-R|-Y|-L|-s|-B)
    why: writes the new key
  - write-dir: /etc/ssh
    if: $(has -A)
    unless: [$(flag -f), $(exists /etc/ssh/ssh_host_*_key)]
    why: writes the host keys
    advice: make the key in /tmp with "ssh-keygen -f", and name it in HostKey
---
name: ssh-server
match:
  - programs: [sshd]
skip: $(has -V|-G)
flags: [-E, -g, -u]
config:
  - file: [$(flag -f), /etc/ssh/sshd_config]
    syntax: ini
    include:
      Include: {value: $(it), pick: \S+, in: /etc/ssh}
  - text: $(flag* -o)
    syntax: ini
needs:
  - read: [{all: [$(flag* -h), $(conf* HostKey)]}, $(exists* /etc/ssh/ssh_host_*_key)]
    why: loads its host keys
    advice: mount the host keys from a Secret, or make them when the container starts
  - unless: $(has -t|-T|-i)
    needs:
      - listen: [$(flag* -p), $(conf* Port), {value: $(conf* ListenAddress), pick: '[\w\]](:\d+)$'}, 22]
        why: listens
        advice: set "Port 2222"
      - root: $(name)
        level: possible
        why: switches to each user that logs in
