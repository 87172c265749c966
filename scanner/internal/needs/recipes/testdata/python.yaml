files:
  /usr/bin/python3: program
  /usr/bin/gunicorn: "#!/usr/bin/python3\n"
  /usr/bin/pip: "#!/usr/bin/python3\n"
cases:
  - name: gunicorn by flags
    run: python3 -u -m gunicorn -b 0.0.0.0:80 --access-logfile - --pid /run/app.pid --user app app:app
    denied: [listen 80, replace /run/app.pid, root CMD]
  - name: gunicorn by its config file
    run: gunicorn app:app
    dir: /srv
    files:
      /srv/gunicorn.conf.py: |
        bind = ["[::]:81", "unix:/run/app.sock"]
        errorlog = "/var/log/error.log"
        accesslog = os.environ.get("LOG", "/var/log/access.log")
        user = None
    denied: [listen 81, replace /run/app.sock, write /var/log/error.log]
  - name: uvicorn
    run: python3 -m uvicorn main:app --host 0.0.0.0 --port 80
    denied: [listen 80]
  - name: Flask
    run: python3 -m flask run
    env: [FLASK_RUN_PORT=80]
    denied: [listen 80]
  - name: Django
    run: python3 manage.py runserver 0.0.0.0:80
    denied: [listen 80]
  - name: http.server
    run: python3 -m http.server --bind 0.0.0.0 80
    denied: [listen 80]
  - name: pip falls back on HOME
    run: python3 -m pip install gunicorn
    env: [PORT=80]
    denied: [write /.local]
  - name: pip in a virtual environment
    run: /opt/venv/bin/python -m pip install -r requirements.txt
    files: {/opt/venv/bin/python: -> /usr/bin/python3, /opt/venv/pyvenv.cfg: x, /opt/venv/lib/python3.11/site-packages/: ''}
    denied: [possible write /opt/venv/lib/python3.11/site-packages]
