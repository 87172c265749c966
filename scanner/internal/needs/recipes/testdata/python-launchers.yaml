files:
  /usr/bin/uv: program
  /usr/bin/poetry: program
  /usr/bin/pipenv: program
  /usr/bin/pdm: program
  /usr/bin/jupyter: program
  /usr/bin/airflow: program
  /usr/bin/python: program
  /usr/bin/memcached: program
  /srv/pyproject.toml: "[project]\nname = \"shop\""
cases:
  - name: uv needs its cache and an environment
    run: uv run --frozen --extra web memcached -p 80 -n 5
    dir: /srv
    denied: [write /.cache/uv + set-env UV_CACHE_DIR=/tmp/uv, create /srv/.venv, listen 80]
  - name: uv without a cache runs a module of its environment
    run: uv run --no-cache -m http.server 80
    dir: /srv
    files: {/srv/.venv/bin/python: program}
    denied: [listen 80]
  - name: uv with the cache moved
    run: uv run main.py
    env: [UV_CACHE_DIR=/tmp/uv]
  - name: uv with the cache moved by the project
    run: uv run main.py
    dir: /srv
    files: {/srv/pyproject.toml: "[tool.uv]\ncache-dir = \"/tmp/uv\""}
  - name: uv with the cache that the build left
    run: uv sync
    env: [UV_CACHE_DIR=/opt/uv]
    files: {/opt/uv/ 775: '', /opt/uv/sdists-v9/ 775: '', /opt/uv/sdists-v9/.git: ''}
    denied: [write /opt/uv/sdists-v9/.git + set-env UV_CACHE_DIR=/tmp/uv]
  - name: Poetry finds no environment
    run: poetry run memcached -p 80
    denied: [write /.cache/pypoetry/virtualenvs, listen 80]
  - name: Poetry is told to make none
    run: poetry run memcached
    dir: /srv
    files: {/srv/poetry.toml: "[virtualenvs]\ncreate = false"}
  - name: Poetry was told so in root's home
    run: poetry run memcached
    files: {/root/.config/pypoetry/config.toml: "[virtualenvs]\ncreate = false"}
    denied: [possible read /.config/pypoetry/config.toml, write /.cache/pypoetry/virtualenvs]
  - name: Poetry with the project's environment
    run: poetry run redis-server --port 80 --save ''
    dir: /srv
    files: {/srv/.venv/bin/redis-server: program}
    denied: [listen 80]
  - name: Pipenv finds no environment
    run: pipenv run memcached
    denied: [write /.local/share/virtualenvs]
  - name: Pipenv finds one
    run: pipenv run memcached
    env: [WORKON_HOME=/opt/envs]
    files: {/opt/envs/shop/pyvenv.cfg: x}
  - name: PDM has not chosen a Python
    run: pdm run memcached
    dir: /srv
    denied: [create /srv/.pdm-python]
  - name: Jupyter
    run: jupyter lab
    denied: [write /.local/share/jupyter/runtime + set-env JUPYTER_RUNTIME_DIR=/tmp/jupyter]
  - name: Jupyter with its data moved
    run: jupyter lab
    env: [JUPYTER_DATA_DIR=/tmp/j]
  - name: Airflow
    run: airflow scheduler
    denied: [create /airflow/airflow.cfg + set-env AIRFLOW_HOME=/tmp/airflow]
  - name: Airflow with its home moved
    run: airflow scheduler
    env: [AIRFLOW_HOME=/tmp/airflow]
