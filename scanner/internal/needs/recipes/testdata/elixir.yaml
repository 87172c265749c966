files:
  /usr/bin/erlexec: program
  /opt/shop/lib/tzdata-1.1.1/priv/:
cases:
  - name: tzdata updates itself
    run: erlexec -extra --no-halt
    env: [RELEASE_ROOT=/opt/shop]
    denied: [write /opt/shop/lib/tzdata-1.1.1/priv]
  - name: it is told not to
    run: erlexec -extra --no-halt
    env: [RELEASE_ROOT=/opt/shop]
    files: {/opt/shop/releases/1.0.0/sys.config: '[{tzdata,[{autoupdate,disabled}]}].'}
  - name: a command that does not start the applications
    run: erlexec -extra --eval x
    env: [RELEASE_ROOT=/opt/shop]
