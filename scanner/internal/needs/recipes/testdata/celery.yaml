files:
  /usr/bin/celery: program
  /app/:
cases:
  - name: worker
    run: celery -A shop worker -l info --pidfile=
    dir: /app
  - name: worker as a daemon's unit starts it
    run: celery -A shop worker --uid app -f /var/log/celery.log --pidfile /run/celery.pid
    denied: [root CMD, write /var/log/celery.log, create /run/celery.pid]
  - name: beat
    run: celery -A shop beat
    dir: /app
    denied: [possible write /app]
  - name: beat with its schedule elsewhere
    run: celery -A shop beat -s /tmp/schedule
    dir: /app
  - name: beat with a database
    run: celery -A shop beat -S django
    dir: /app
