name: httpd
match:
  # BusyBox has an httpd of its own, which has no build settings.
  - programs: [httpd, httpd-prefork, httpd.prefork, httpd.worker, httpd.event, apache2]
    if: $(apache)
skip:
  - $(has -v|-V|-h|-l|-L)
  - $(flag -k) is stop|graceful-stop|restart|graceful
vars:
  apache:
    - $(built HTTPD_ROOT)
    - value: $(exists $(main))
      unless: [$(base $(program)) is busybox.*, $(exists $(dir $(program))/busybox)]
  first-root:
    - $(flag -d)
    - $(built HTTPD_ROOT)
    - $(dir $(dir $(exists /etc/httpd/conf/httpd.conf $(prefix)/conf/httpd.conf)))
    - $(dir $(exists /etc/apache2/apache2.conf /etc/apache2/httpd.conf))
  root: [$(conf ServerRoot), $(first-root)]
  main:
    - $(flag -f)
    - {value: $(built SERVER_CONFIG_FILE), in: $(first-root)}
    - $(exists $(first-root)/apache2.conf $(first-root)/httpd.conf $(first-root)/conf/httpd.conf)
config:
  - text: $(flag* -C|-c)
    syntax: lines
  - file: {value: $(main), in: $(first-root)}
    syntax: lines
    include:
      Include|IncludeOptional: {value: $(it), in: $(root)}
    variables:
      pattern: \$\{(\w+)\}
      value: [$(conf Define $(it)), $(env $(it))]
    conditions:
      - block: IfModule
        pick: ^(?:mod_)?(\w+?)(?:_module|\.c)$
        among:
          all: [$(conf* LoadModule), core_module, so_module, log_config_module, logio_module, unixd_module, version_module]
      - block: IfDefine
        among: {all: [$(flag* -D), $(conf* Define)]}
      - block: Macro
needs:
  - read:
      all:
        - $(conf* LoadModule *)
        - $(conf* **/SSLCertificateFile|**/SSLCertificateKeyFile|**/SSLCertificateChainFile|**/SSLCACertificateFile|TypesConfig)
    in: $(root)
    why: loads this file
  - unless: [$(has -t|-S|-M)]
    needs:
      - replace: [$(conf PidFile), $(built DEFAULT_PIDLOG), $(exists $(root)/logs $(root)/run)/httpd.pid]
        in: $(root)
        why: writes its pid file under another name, then renames it
        advice: set "PidFile /tmp/httpd.pid"
      - write:
          all:
            - $(conf* **/ErrorLog|**/CustomLog|**/TransferLog|GlobalLog)
            - {value: [$(built DEFAULT_ERRORLOG), logs/error_log], unless: $(conf ErrorLog)}
        except: \|.*|syslog(:.*)?|journald
        in: $(root)
        why: opens its logs
        advice: point ErrorLog at /dev/stderr and CustomLog at /dev/stdout
      - write-dir: {value: $(conf* Mutex), pick: '^(?:file|fcntl|flock):(.+)'}
        in: $(root)
        why: keeps its lock files
      - write-dir: $(conf DefaultRuntimeDir)
        in: $(root)
        level: possible
        why: keeps its modules' sockets and shared memory
      - listen: $(conf* Listen)
        why: listens
        advice: change Listen, and the port of each VirtualHost, to one above 1023, such as 8080
      - root: $(conf ChrootDir)
        capability: SYS_CHROOT
        why: calls chroot
        edit: delete ChrootDir
      - read: $(conf* **/AuthUserFile|**/AuthGroupFile)
        in: $(root)
        level: likely
        why: checks passwords against this file
      - for: {value: $(conf* **/DocumentRoot), in: $(root)}
        needs:
          - search: $(it)
            level: likely
            why: serves files from here
          - read: $(exists* $(it)/index.html $(it)/index.php $(it)/.htaccess)
            level: likely
            why: serves this page
          - read: $(it)
            tree: true
            level: possible
            why: serves these files
---
name: httpd-a2enmod
match:
  - programs: [a2enmod, a2ensite, a2enconf, a2dismod, a2dissite, a2disconf]
setup: $(name)
vars:
  kind: {value: $(name), pick: '(mod|site|conf)$'}
  folder: [{value: conf, if: $(kind) is conf}, $(kind)s]
  suffix: [{value: load, if: $(kind) is mod}, conf]
  state: [{value: module, if: $(kind) is mod}, $(kind)]
  root: [$(env APACHE_CONFDIR), /etc/apache2]
  markers: [$(env APACHE_STATE_DIRECTORY), /var/lib/apache2]
needs:
  - for: {value: $(arg*), pick: '^(.*?)(?:\.conf|\.load)?$'}
    needs:
      - replace: $(exists $(root)/$(folder)-enabled/$(it).$(suffix))
        if: $(name) is a2dis.*
        why: removes the link that enables it
        advice: run $(name) when the image is built
      - if: [$(name) is a2en.*, $(exists $(root)/$(folder)-available/$(it).$(suffix))]
        unless: $(exists $(root)/$(folder)-enabled/$(it).$(suffix))
        needs:
          - create: $(root)/$(folder)-enabled/$(it).$(suffix)
            fresh: true
            why: makes the link that enables it
            advice: run $(name) when the image is built
          - makes: $(root)/$(folder)-enabled/$(it).$(suffix)
            content: $(content $(root)/$(folder)-available/$(it).$(suffix))
          - write-dir: $(exists $(markers)/$(state))/enabled_by_admin
            why: notes what it has enabled
---
name: httpd-htpasswd
match:
  - programs: [htpasswd]
skip: $(has -n|-v)
setup: $(name)
flags: [-C, -r]
switches: [-b, -c, -i, -m, -B, -d, -s, -p, -D]
needs:
  - write: $(arg 1)
    why: writes the password file
