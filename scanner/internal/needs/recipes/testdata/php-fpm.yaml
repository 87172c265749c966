files:
  /usr/sbin/php-fpm8.2: program
  /etc/php/8.2/fpm/php-fpm.conf: "[global]\npid = /run/fpm.pid\nerror_log = /var/log/fpm.log\ninclude=/etc/php/8.2/fpm/pool.d/*.conf"
  /etc/php/8.2/fpm/pool.d/www.conf: "[www]\nuser = app\nlisten = /run/fpm.sock\nlisten.owner = app"
cases:
  - name: Debian
    run: php-fpm8.2 -F
    denied: [write /run/fpm.pid, write /var/log/fpm.log, replace /run/fpm.sock, 'root /etc/php/8.2/fpm/pool.d/www.conf:4 + copy /etc/php/8.2/fpm/pool.d/www.conf']
  - name: a config test opens the log
    run: php-fpm8.2 -t
    denied: [write /var/log/fpm.log]
  - name: official layout, where a later file overrides the pool
    run: php-fpm
    files:
      /usr/local/bin/php-fpm: program
      /usr/local/etc/php-fpm.conf: "[global]\ninclude=etc/php-fpm.d/*.conf"
      /usr/local/etc/php-fpm.d/www.conf: "[www]\nuser = app\nlisten = /run/fpm.sock\nlisten.owner = app"
      /usr/local/etc/php-fpm.d/zz-docker.conf: "[global]\nerror_log = /proc/self/fd/2\n[www]\nlisten = 9000"
  - name: Alpine's default log
    run: php-fpm83
    files:
      /usr/sbin/php-fpm83: program
      /etc/php83/php-fpm.conf: "[www]\nlisten = 127.0.0.1:9000"
      /var/log/php83/:
    denied: [write /var/log/php83/error.log]
