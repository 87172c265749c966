files:
  /opt/rabbitmq/sbin/rabbitmq-server: "#!/bin/sh\nexec erl"
  /var/lib/rabbitmq/ 1777 1500:
  /var/log/rabbitmq/ 755 1500:
  /etc/rabbitmq/conf.d/10-defaults.conf: log.console = true
cases:
  - name: official image
    run: /opt/rabbitmq/sbin/rabbitmq-server
    env: [HOME=/var/lib/rabbitmq]
  - name: no HOME, and a log file
    run: /opt/rabbitmq/sbin/rabbitmq-server
    files:
      /etc/rabbitmq/rabbitmq.conf: "log.file = rabbit.log\nlisteners.tcp.default = 672"
    denied: [create /.erlang.cookie, write /var/log/rabbitmq, listen 672]
  - name: Debian's wrapper and a cookie in the image
    run: rabbitmq-server
    env: [HOME=/var/lib/rabbitmq]
    files:
      /usr/sbin/rabbitmq-server: "#!/bin/sh\nexit 1"
      /var/lib/rabbitmq/.erlang.cookie 400 1500: x
    denied: [root CMD, own /var/lib/rabbitmq/.erlang.cookie + remove /var/lib/rabbitmq/.erlang.cookie]
