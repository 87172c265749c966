files:
  /init: "#!/bin/sh -e\nexec s6-overlay-suexec"
  /package/admin/s6-overlay/:
  /command/with-contenv: "#!/command/execlineb -S0\n"
  /command/execlineb: program
  /usr/bin/s6-setuidgid: program
  /usr/bin/s6-svscan: program
  /usr/bin/memcached: program
cases:
  - name: closed /run
    run: /init
    denied: [write /run]
  - name: world-writable /run
    run: /init
    files: {/run/ 777: ''}
    denied: [own /run]
  - name: the variable does not excuse it in group 0
    run: /init
    env: [S6_YES_I_WANT_A_WORLD_WRITABLE_RUN_BECAUSE_KUBERNETES=1]
    files: {/run/ 777: ''}
    denied: [own /run]
  - name: it does in another group
    run: /init
    env: [S6_YES_I_WANT_A_WORLD_WRITABLE_RUN_BECAUSE_KUBERNETES=1]
    files: {/run/ 777 5: ''}
  - name: before 3.2, no mode will do
    run: /init
    files: {/run/ 775: '', /package/admin/s6-overlay-3.1.6.2/: ''}
    denied: [own /run]
  - name: from 3.2, group 0 will
    run: /init
    files: {/run/ 775: '', /package/admin/s6-overlay-3.2.1.0/: ''}
  - name: services and the command
    run: /init memcached -p 83
    files:
      /run/ 775:
      /etc/cont-init.d/10-config: "#!/bin/sh -e\ntouch /etc/made"
      /etc/services.d/a/run: "#!/command/with-contenv sh\nexec s6-setuidgid app memcached -p 81"
      /etc/s6-overlay/s6-rc.d/b/run: "#!/command/execlineb -P\ns6-setuidgid app\nmemcached -p 82\n"
      /etc/s6-overlay/s6-rc.d/user/contents.d/b:
    denied:
      - possible write /etc/made
      - root /etc/services.d/a/run:2
      - root /etc/s6-overlay/s6-rc.d/b/run:2 + copy /etc/s6-overlay/s6-rc.d/b/run
      - listen 81
      - listen 82
      - listen 83
  - name: plain s6
    run: s6-svscan /srv
    files:
      /srv/a/run: "#!/bin/sh\nexec memcached -p 81"
      /srv/b/run: "#!/bin/sh\nexec memcached -p 82"
      /srv/b/down:
    denied: [write /srv/.s6-svscan, write /srv/a, write /srv/b, listen 81]
