name: nginx
match:
  - programs: [nginx, nginx-debug, openresty]
skip: $(has -v|-V|-h|-?|-s)
vars:
  main:
    value:
      - $(flag -c)
      - $(built --conf-path)
      - {value: conf/nginx.conf, if: $(built --*)}
      - $(exists /usr/local/nginx/conf/nginx.conf $(prefix)/etc/nginx/nginx.conf /etc/nginx/nginx.conf)
      - /etc/nginx/nginx.conf
    in: $(home)
  home:
    - $(flag -p)
    - $(built --prefix)
    - {value: /usr/local/nginx, if: $(built --*)}
    - {value: /etc/nginx, if: $(exists /var/cache/nginx)}
    - $(exists /usr/share/nginx /usr/local/nginx)
    - /etc/nginx
  # Where the binary does not tell its build options, the packagers' directories do.
  packaged:
    value:
      - {value: /var/cache/nginx/, if: $(exists /var/cache/nginx)}
      - $(exists /var/lib/nginx /var/lib/nginx/tmp)/
    unless: $(built --*)
  body: [$(conf http/client_body_temp_path), $(built --http-client-body-temp-path), $(packaged)client_temp, client_body_temp]
  proxy:
    value: [$(conf http/proxy_temp_path), $(built --http-proxy-temp-path), $(packaged)proxy_temp, proxy_temp]
    unless: $(built --without-http_proxy_module)
  fastcgi:
    value: [$(conf http/fastcgi_temp_path), $(built --http-fastcgi-temp-path), $(packaged)fastcgi_temp, fastcgi_temp]
    unless: $(built --without-http_fastcgi_module)
  uwsgi:
    value: [$(conf http/uwsgi_temp_path), $(built --http-uwsgi-temp-path), $(packaged)uwsgi_temp, uwsgi_temp]
    unless: $(built --without-http_uwsgi_module)
  scgi:
    value: [$(conf http/scgi_temp_path), $(built --http-scgi-temp-path), $(packaged)scgi_temp, scgi_temp]
    unless: $(built --without-http_scgi_module)
  logs: [{value: $(exists /var/log/nginx), unless: $(built --*)}, logs]
config:
  - text: $(flag -g)
    syntax: nginx
  - file: $(main)
    syntax: nginx
    include:
      include: {value: $(it), in: $(dir $(main))}
needs:
  - write:
      - $(conf pid)
      - $(built --pid-path)
      - {value: /run/nginx.pid, if: $(packaged)}
      - logs/nginx.pid
    in: $(home)
    why: writes its pid file
    advice: 'set "pid /tmp/nginx.pid;" in $(main)'
  - write:
      all:
        - $(conf* **/error_log)
        - value: [$(flag -e), $(built --error-log-path), $(logs)/error.log]
          unless: $(conf error_log)
    except: stderr|syslog:.*|memory:.*
    in: $(home)
    why: opens its error log
    advice: 'set "error_log stderr;"'
  - write: $(conf* **/access_log)
    except: off|syslog:.*|.*\$.*
    in: $(home)
    why: opens its access log
    advice: 'set "access_log /dev/stdout;"'
  - section: http/server
    write: [$(built --http-log-path), $(logs)/access.log]
    unless: [$(conf http/access_log), $(conf ./access_log)]
    in: $(home)
    why: opens its default access log
    advice: 'set "access_log /dev/stdout;" in the http block'
  - if: $(conf http)
    needs:
      - create-dir:
          all: [$(body), $(proxy), $(fastcgi), $(uwsgi), $(scgi), $(conf* http/*/**/*_temp_path)]
        in: $(home)
        why: makes its temporary directories when it starts
        advice: point client_body_temp_path, proxy_temp_path, fastcgi_temp_path, uwsgi_temp_path and scgi_temp_path below /tmp
      - write-dir:
          all:
            - {value: $(body), if: $(conf **/proxy_pass|**/fastcgi_pass|**/uwsgi_pass|**/dav_methods)}
            - {value: $(proxy), if: $(conf http/**/proxy_pass)}
            - {value: $(fastcgi), if: $(conf **/fastcgi_pass)}
            - {value: $(uwsgi), if: $(conf **/uwsgi_pass)}
        in: $(home)
        level: possible
        why: buffers large requests and responses on disk
  - write-dir: $(conf* http/*_cache_path)
    in: $(home)
    level: likely
    why: keeps its cache
  - listen: $(conf* */server/listen)
    port: 80
    why: listens
    advice: change the listen directive to a port above 1023, such as 8080
  - read: $(conf* **/*ssl_certificate|**/*ssl_certificate_key|**/ssl_dhparam|**/ssl_client_certificate|**/*ssl_trusted_certificate|**/ssl_password_file)
    except: .*\$.*|(data|engine|store):.*
    in: $(dir $(main))
    why: loads its certificates and keys
  - read: $(conf* **/auth_basic_user_file)
    except: off|.*\$.*
    in: $(dir $(main))
    level: likely
    why: checks passwords against this file
  - read: $(conf* load_module)
    in: $(home)
    why: loads this module
  - for: {value: $(conf* http/**/root|http/**/alias), except: .*\$.*, in: $(home)}
    needs:
      - search: $(it)
        level: likely
        why: serves files from here
      - read: $(exists* $(it)/index.htm*)
        level: likely
        why: serves this page
      - read: $(it)
        tree: true
        level: possible
        why: serves these files
