# Run: uv from conda-forge. It opens its cache before anything else.
name: python-uv
match:
  - programs: [uv]
    if: $(arg 1) is run|sync|pip|tool|venv|add
  - programs: [uvx]
flags: [--with, --with-requirements, --extra, --group, --python, -p, --package, --env-file, --config-file, --index, --index-url, --from, --directory, --project]
vars:
  # What follows the command that it runs is not for uv.
  own: {value: $(args), pick: '^(?:\S+ )*?run(?: (?:--(?:with\S*|extra|group|python|package|env-file|config-file|index\S*|cache-dir|directory|project)|-p) [^-\s]\S*| -[^m\s]\S*)*|^.*'}
  rest: {value: $(args), pick: '^(?:\S+ )*?run(?: (?:--(?:with\S*|extra|group|python|package|env-file|config-file|index\S*|cache-dir|directory|project)|-p) [^-\s]\S*| -[^m\s]\S*| --)* (.+)'}
  here: {value: [{value: $(own), pick: '--directory[ =](\S+)'}, $(cwd)], in: $(cwd)}
  project: {value: [{value: $(own), pick: '--project[ =](\S+)'}, $(here)], in: $(here)}
  environment: {value: [$(env UV_PROJECT_ENVIRONMENT), .venv], in: $(project)}
  cache: [$(flag --cache-dir), $(env UV_CACHE_DIR), $(conf cache-dir|tool.uv/cache-dir), $(env XDG_CACHE_HOME)/uv, $(env HOME)/.cache/uv]
config:
  - file: {all: [/etc/uv/uv.toml, $(project)/pyproject.toml, $(project)/uv.toml, $(env UV_CONFIG_FILE)]}
    syntax: ini
    optional: true
needs:
  - unless: ['$(own) is (.* )?(-n|--no-cache|--no-cache-dir|-h|--help)( .*)?', $(env UV_NO_CACHE) is 1|true, $(conf no-cache|tool.uv/no-cache) is true]
    needs:
      - write-dir: $(cache)
        why: opens its cache, and exits if it cannot
        set-env: UV_CACHE_DIR=/tmp/uv
      - write: $(exists* $(cache)/sdists-v*/.git)
        why: opens its cache, and exits if it cannot
        set-env: UV_CACHE_DIR=/tmp/uv
      - write-dir: $(exists $(cache))
        tree: true
        level: possible
        why: updates its cache
        set-env: UV_CACHE_DIR=/tmp/uv
  - create-dir: $(environment)
    if: [$(arg 1) is run|sync, '$(conf project/name)']
    unless: $(has --no-project|--active|--isolated)
    fresh: true
    level: likely
    why: makes the project's environment
    advice: run "uv sync" when the image is built
  - start: [{value: python $(rest), if: '$(rest) is (-m|\S+\.py)( .*)?'}, $(rest)]
    if: $(arg 1) is run|tool
    dir: $(here)
    env: PATH=$(environment)/bin:$(env PATH)
  - start: $(arg 1)
    if: $(name) is uvx
  - write-dir: $(exists $(environment)/lib/python3*/site-packages)
    if: $(arg 1) is pip|sync|add
    level: possible
    why: installs the packages that are missing
    advice: install them when the image is built
---
# Run: Poetry from conda-forge.
name: python-poetry
match:
  - programs: [poetry]
    script: true
    if: $(arg 1) is run
vars:
  environments:
    - $(env POETRY_VIRTUALENVS_PATH)
    - $(conf virtualenvs/path)
    - $(env POETRY_CACHE_DIR)/virtualenvs
    - $(conf cache-dir)/virtualenvs
    - $(env XDG_CACHE_HOME)/pypoetry/virtualenvs
    - $(env HOME)/.cache/pypoetry/virtualenvs
  creates: [$(env POETRY_VIRTUALENVS_CREATE), $(conf virtualenvs/create)]
  inside: [$(env POETRY_VIRTUALENVS_IN_PROJECT), $(conf virtualenvs/in-project)]
  found: [$(env VIRTUAL_ENV), $(exists $(cwd)/.venv), $(dir $(exists $(environments)/*/pyvenv.cfg))]
config:
  - file: [$(env POETRY_CONFIG_DIR)/config.toml, $(env XDG_CONFIG_HOME)/pypoetry/config.toml, $(env HOME)/.config/pypoetry/config.toml]
    syntax: ini
    optional: true
    level: possible
  - file: poetry.toml
    syntax: ini
    optional: true
needs:
  - write-dir: [{value: .venv, if: $(inside) is true|1}, $(environments)]
    unless: [$(creates) is false|0, $(found), $(env CONDA_PREFIX)]
    level: likely
    why: finds no environment, and makes one
    advice: set POETRY_VIRTUALENVS_IN_PROJECT=true when the image is built
  - start: {value: $(args), pick: '(?:^| )run (?:-- )?(.+)'}
    env: PATH=$(found)/bin:$(env PATH)
---
# Only read: get_workon_home in the source of Pipenv.
name: python-pipenv
match:
  - programs: [pipenv]
    script: true
    if: $(arg 1) is run
runtime: true
vars:
  environments: [$(env WORKON_HOME), $(env XDG_DATA_HOME)/virtualenvs, $(env HOME)/.local/share/virtualenvs]
  found: [$(env VIRTUAL_ENV), $(exists $(cwd)/.venv), $(dir $(exists $(environments)/*/pyvenv.cfg))]
needs:
  - write-dir: [{value: .venv, if: $(env PIPENV_VENV_IN_PROJECT)}, $(environments)]
    unless: [$(found), $(env PIPENV_USE_SYSTEM|PIPENV_SYSTEM), $(has --system)]
    level: likely
    why: finds no environment, and makes one
    advice: set PIPENV_VENV_IN_PROJECT=1 when the image is built
  - start: {value: $(args), pick: '(?:^| )run (.+)'}
    env: PATH=$(found)/bin:$(env PATH)
---
# Run: PDM from conda-forge. The variables are from its project/core.py.
name: python-pdm
match:
  - programs: [pdm]
    script: true
    if: $(arg 1) is run
runtime: true
needs:
  - create: .pdm-python
    unless: $(env PDM_PYTHON|PDM_IGNORE_SAVED_PYTHON|VIRTUAL_ENV|PDM_PROJECT)
    fresh: true
    level: likely
    why: notes which Python it chose
    advice: copy .pdm-python into the image
  - start: {value: $(args), pick: '(?:^| )run ([^-].*)'}
    env: PATH=$(cwd)/.venv/bin:$(env PATH)
---
# Run: jupyter server, from conda-forge. The variables are from jupyter_core/paths.py.
name: python-jupyter
match:
  - programs: [jupyter]
    if: $(arg 1) is lab|notebook|server|nbclassic
    unless: $(arg 2) is build|list|clean|path|extension|password|stop
  - programs: [jupyter-lab, jupyter-notebook, jupyter-server, jupyterhub-singleuser]
    unless: $(arg 1) is build|list|clean|path|extension|password|stop
runtime: true
skip: $(has --version|-h|--help|--generate-config)
needs:
  - write-dir:
      - $(env JUPYTER_RUNTIME_DIR)
      - $(env JUPYTER_DATA_DIR)/runtime
      - $(env XDG_DATA_HOME)/jupyter/runtime
      - $(env HOME)/.local/share/jupyter/runtime
    why: keeps its connection files
    set-env: JUPYTER_RUNTIME_DIR=/tmp/jupyter
  - listen: [$(flag --port|--ServerApp.port|--NotebookApp.port), $(env JUPYTER_PORT)]
    why: listens
---
# Only read: write_default_airflow_configuration_if_needed in its source, and apache/airflow#9963.
name: python-airflow
match:
  - programs: [airflow]
runtime: true
vars:
  top: [$(env AIRFLOW_HOME), $(env HOME)/airflow]
needs:
  - create: [$(env AIRFLOW_CONFIG), $(top)/airflow.cfg]
    fresh: true
    level: likely
    why: writes its default configuration when it finds none
    set-env: AIRFLOW_HOME=/tmp/airflow
  - write-dir: [$(env AIRFLOW__LOGGING__BASE_LOG_FOLDER), $(top)/logs]
    level: possible
    why: writes its logs
  - passwd: $(name)
    unless: $(env LOGNAME|USER|LNAME|USERNAME)
    level: likely
    why: looks up its user's name
