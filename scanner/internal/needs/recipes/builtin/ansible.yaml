# Run: ansible-playbook from conda-forge. The settings are from its config/base.yml and shell_common.py.
name: ansible
match:
  - programs: [ansible, ansible-playbook, ansible-galaxy, ansible-inventory, ansible-pull, ansible-vault]
runtime: true
flags: [-i, --inventory, -e, --extra-vars, -l, --limit, -t, --tags, -u, --user, -m, -a]
vars:
  top: [$(env ANSIBLE_HOME), $(conf defaults/home), $(env HOME)/.ansible]
  local: [$(env ANSIBLE_LOCAL_TEMP), $(conf defaults/local_tmp), $(top)/tmp]
  below-home: {value: $(local), pick: '^(?:~|\$HOME)(/.*)'}
  # The modules that run inside Ansible itself need no such place.
  is-local:
    - {value: $(name), if: [$(flag -c|--connection) is local, $(name) is ansible]}
    - value: $(plays)
      if: $(plays) is (?s).*\b(command|shell|copy|file|template|uri|stat|k8s\w*):.*
      unless: $(flag -c|--connection) is ssh
      pick: '(?m)^[ -]*(?:connection: *local|hosts: *localhost)\b'
  plays: $(content* $(arg*))
  inventory: $(content* $(flag* -i|--inventory))
config:
  - file: [$(env ANSIBLE_CONFIG), $(exists ansible.cfg), $(exists $(env HOME)/.ansible.cfg), /etc/ansible/ansible.cfg]
    syntax: ini
    optional: true
    level: tolerated
needs:
  - write-dir: {value: [{value: $(local), except: '[~$].*'}, '$(env HOME)$(below-home)']}
    why: keeps its temporary files
    set-env: ANSIBLE_LOCAL_TEMP=/tmp/ansible
  # A task on the machine itself expands ~USER, so HOME does not move this.
  - write-dir: $(account home)/.ansible/tmp
    if: [$(name) is ansible|ansible-playbook, $(is-local)]
    unless:
      - $(env ANSIBLE_REMOTE_TEMP|ANSIBLE_REMOTE_TMP|ANSIBLE_PIPELINING)
      - $(conf defaults/remote_tmp|*/pipelining)
      - $(args) is .*(remote_tmp|--syntax-check|--list-|--version).*
      - $(plays) is (?s).*remote_tmp.*
      - $(inventory) is (?s).*remote_tmp.*
      - $(exists group_vars host_vars)
    level: likely
    why: unpacks each task there, in the home that passwd gives
    set-env: ANSIBLE_REMOTE_TEMP=/tmp/ansible
