name: python-celery
match:
  - programs: [celery]
  - programs: [python*]
    after: [-m celery, bin/celery]
runtime: true
skip: $(has --version|--help)
vars:
  here: {value: [$(flag --workdir), $(cwd)], in: $(cwd)}
needs:
  - become: $(flag --uid)
    why: switches to user $(it)
    advice: drop --uid and --gid
  # A name with % in it differs for each process.
  - write: {value: $(flag -f|--logfile), except: '.*%.*', in: $(here)}
    why: opens its log
    advice: drop --logfile
  - create: {value: $(flag --pidfile), except: '.*%.*', in: $(here)}
    fresh: true
    why: writes its pid file
    advice: drop --pidfile
  - if: $(word*) is beat|-B|--beat
    unless: $(has -S|--scheduler)
    needs:
      - write-dir: {value: $(dir $(flag -s|--schedule|--schedule-filename)), in: $(here)}
        why: keeps its schedule
      # The application's own settings may name another scheduler or file.
      - write-dir: $(here)
        unless: $(flag -s|--schedule|--schedule-filename)
        level: possible
        why: keeps its schedule, in celerybeat-schedule
        advice: add "--schedule /tmp/celerybeat-schedule"
