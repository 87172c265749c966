files:
  /usr/bin/git: program
  /srv/site/.git/HEAD: x
cases:
  - name: another user's repository
    run: git -C /srv/site/docs log
    denied: [own /srv/site]
  - name: declared safe, but not writable
    run: git pull
    dir: /srv/site
    files: {/etc/gitconfig: "[safe]\n\tdirectory = /srv/other\n\tdirectory = /srv/site"}
    denied: [write /srv/site/.git]
  - name: declared safe at the start
    run: sh -ec "git config --global --add safe.directory '*'; git log"
    dir: /srv/site
    env: [HOME=/tmp]
  - name: settings with no HOME
    run: git config --global user.name Job
    denied: [replace /.gitconfig]
  - name: clone
    run: git clone --depth 1 https://example.com/shop.git
    dir: /srv
    denied: [write /srv/shop]
