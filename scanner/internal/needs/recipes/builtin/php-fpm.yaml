name: php-fpm
match:
  - programs: [php-fpm*, php*-fpm]
skip: $(has -v|--version|-h|--help|-i|--info|-m|--modules)
vars:
  version: {value: $(base $(program)), pick: '[0-9][0-9.]*'}
  home: [$(flag -p|--prefix), $(prefix)]
  state: [$(flag -p|--prefix), {value: /var, if: $(prefix) is /usr|/}, $(prefix)/var]
config:
  - file:
      - $(flag -y|--fpm-config)
      - $(exists /etc/php/$(version)/fpm/php-fpm.conf /etc/php$(version)/php-fpm.conf)
      - $(exists /etc/php-fpm.conf $(home)/etc/php-fpm.conf)
      - $(home)/etc/php-fpm.conf
    syntax: ini
    include:
      include: {value: $(it), in: $(home)}
    variables:
      pattern: \$\{(\w+)(?::-([^}]*))?\}
      value: $(env $(it))
needs:
  - write: [$(conf global/error_log|error_log), $(exists /var/log/php$(version))/error.log, log/php-fpm.log]
    except: syslog
    in: $(state)
    why: opens its error log
    advice: set "error_log = /proc/self/fd/2" in $(config)
  - unless: $(has -t|--test)
    needs:
      - write: [$(flag -g|--pid), $(conf global/pid|pid)]
        in: $(state)
        why: writes its pid file
        advice: delete "pid" from $(config)
      - section: '*'
        needs:
          - listen: $(conf ./listen)
            except: .*\$pool.*
            why: listens
            advice: set "listen = 9000"
          - if: $(conf ./listen) is /.*
            unless: $(conf ./listen.acl_users|./listen.acl_groups)
            needs:
              - become: $(conf ./listen.owner)
                why: gives its socket to $(it)
                edit: delete listen.owner and listen.group
              - root: $(conf ./listen.group)
                except: root|0
                unless: $(conf ./listen.owner)
                why: gives its socket to group $(it)
                edit: delete listen.group
          - write:
              all:
                - $(conf ./access.log)
                - {value: $(conf ./slowlog), if: '$(conf ./request_slowlog_timeout) is [1-9].*'}
            except: .*\$pool.*
            in: $(home)
            why: opens this pool's logs
          - write-dir: $(conf ./php*value?session.save_path?)
            pick: ^/.*
            level: possible
            why: keeps PHP's sessions
