name: python-gunicorn
match:
  - programs: [gunicorn, gunicorn3]
  - programs: [python*]
    after: [-m gunicorn, bin/gunicorn]
runtime: true
more-args: $(env GUNICORN_CMD_ARGS)
skip: $(has -v|--version|-h|--help|--check-config|--print-config)
vars:
  here: {value: [$(flag --chdir), $(cwd)], in: $(cwd)}
config:
  # The file is Python. Its plain assignments are read, and the picks below pass over the rest.
  - file: [{value: $(flag -c|--config), pick: '^(?:file:)?([^:]+)$'}, $(exists gunicorn.conf.py)]
    syntax: ini
needs:
  - listen:
      - $(flag* -b|--bind)
      - {value: $(conf bind), except: '.*[({+%].*', pick: '[^\s,"''\[\]]+'}
      - {value: $(env PORT), unless: $(conf bind)}
    why: listens
    advice: bind to a port above 1023, such as 8000
  - write:
      all:
        - [$(flag --access-logfile), {value: $(conf accesslog), pick: '^[\w.-]*/[\w./-]+$'}]
        - [$(flag --error-logfile|--log-file), {value: $(conf errorlog), pick: '^[\w.-]*/[\w./-]+$'}]
    except: '-'
    in: $(here)
    why: opens its logs
    advice: log to standard output, with "-" as the file
  - replace: [$(flag -p|--pid), {value: $(conf pidfile), pick: '^[\w.-]*/[\w./-]+$'}]
    in: $(here)
    why: writes its pid file under another name, then renames it
  - write-dir: [$(flag --worker-tmp-dir), {value: $(conf worker_tmp_dir), pick: '^/[\w./-]+$'}]
    why: makes a heartbeat file for each worker
  # Python takes the first temporary directory that it may write.
  - write-dir: /tmp
    unless:
      - $(flag --worker-tmp-dir)
      - $(conf worker_tmp_dir)
      - $(env TMPDIR|TEMP|TMP)
      - $(writable /var/tmp $(here))
    why: makes a heartbeat file for each worker
  - become: [$(flag -u|--user), {value: $(line user), pick: '^[a-z][a-z0-9-]*$'}]
    why: switches its workers to user $(it)
    advice: leave out --user and --group
---
name: python-uvicorn
match:
  - programs: [uvicorn]
  - programs: [python*]
    after: [-m uvicorn, bin/uvicorn]
runtime: true
skip: $(has --version|--help)
needs:
  - listen: [{value: $(flag --uds), in: $(cwd)}, $(flag --port), $(env UVICORN_PORT)]
    why: listens
    advice: use a port above 1023, such as 8000
  - read: $(flag* --ssl-keyfile|--ssl-certfile|--env-file|--log-config)
    why: loads this file
---
name: python-flask
match:
  - programs: [flask]
  - programs: [python*]
    after: [-m flask, bin/flask]
runtime: true
needs:
  - listen: [$(flag -p|--port), $(env FLASK_RUN_PORT)]
    if: $(arg*) is run
    why: listens
    advice: use a port above 1023, such as 5000
---
name: python-django
match:
  - programs: [python*, manage.py, django-admin]
    after: runserver
runtime: true
needs:
  - listen: $(arg 1)
    why: listens
    advice: use a port above 1023, such as 8000
---
name: python-http-server
match:
  - programs: [python*]
    after: -m http.server
flags: [-b, --bind, -p, --protocol]
needs:
  - listen: $(arg 1)
    why: listens
    advice: use a port above 1023, such as 8000
  - search: [$(flag -d|--directory), $(cwd)]
    level: likely
    why: serves files from here
---
name: python-pip
match:
  - programs: [pip, pip3, pip3.*]
    if: $(arg 1) is install
  - programs: [python*]
    after: [-m pip, bin/pip]
    if: $(arg 1) is install
skip: $(has --dry-run|-h|--help)
vars:
  # An environment's python is a link, so its name tells more than its target.
  environment: $(dir $(exists $(env VIRTUAL_ENV)/pyvenv.cfg $(dir $(dir $(command)))/pyvenv.cfg $(prefix)/pyvenv.cfg))
  site: $(exists $(prefix)/lib/python3*/site-packages /usr/local/lib/python3*/*-packages)
needs:
  # pip does nothing when every package is there already, which only the lists of requirements could tell.
  - write-dir:
      - $(flag -t|--target|--prefix)
      - $(exists $(environment)/lib/python3*/site-packages)
      - {value: $(writable $(site)), unless: $(has --user)}
      - $(env PYTHONUSERBASE)
      - $(env HOME)/.local
    unless: $(has -r|--requirement)
    level: likely
    why: installs packages
    advice: install them when the image is built
  - write-dir: [$(flag -t|--target|--prefix), $(exists $(environment)/lib/python3*/site-packages), $(writable $(site)), $(env HOME)/.local]
    if: $(has -r|--requirement)
    level: possible
    why: installs the packages that are missing
    advice: install them when the image is built
