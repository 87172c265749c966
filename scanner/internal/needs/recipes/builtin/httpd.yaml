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
