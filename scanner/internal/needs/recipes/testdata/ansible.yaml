files:
  /usr/bin/ansible-playbook: program
  /srv/local.yml: "- hosts: localhost\n  tasks:\n    - command: date"
  /srv/remote.yml: "- hosts: web\n  tasks:\n    - command: date"
cases:
  - name: no home
    run: ansible-playbook /srv/remote.yml
    denied: [write /.ansible/tmp + set-env ANSIBLE_LOCAL_TEMP=/tmp/ansible]
  - name: a script moves HOME, which will do for other hosts
    run: env HOME=/tmp ansible-playbook /srv/remote.yml
  - name: but not for a local task
    run: env HOME=/tmp ansible-playbook /srv/local.yml
    denied: [write /.ansible/tmp + set-env ANSIBLE_REMOTE_TEMP=/tmp/ansible]
  - name: the image moves HOME, and so the passwd entry
    run: ansible-playbook /srv/local.yml
    env: [HOME=/tmp]
  - name: both moved by its configuration
    run: ansible-playbook local.yml
    dir: /srv
    files: {/srv/ansible.cfg: "[defaults]\nlocal_tmp = /tmp/a\nremote_tmp = /tmp/b"}
