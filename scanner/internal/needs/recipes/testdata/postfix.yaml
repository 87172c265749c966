files:
  /usr/sbin/postfix: program
cases:
  - name: in the foreground
    run: postfix -c /etc/postfix start-fg
    denied: [root CMD]
  - name: as root
    run: postfix start
    root: true
