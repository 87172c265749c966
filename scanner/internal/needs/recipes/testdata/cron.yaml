files:
  /usr/sbin/cron: program
  /usr/bin/crontab: program
cases:
  - name: daemon
    run: cron -f
    denied: [root CMD]
  - name: as root
    run: cron -f
    root: true
  - name: installing a table
    run: crontab /etc/jobs
    denied: [root CMD]
  - name: listing a table
    run: crontab -l
