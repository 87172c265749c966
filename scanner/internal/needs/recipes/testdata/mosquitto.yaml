files:
  /usr/sbin/mosquitto: program
  /etc/mosquitto.conf: |
    user app
    pid_file /run/mosquitto.pid
    persistence true
    persistence_location /var/lib/
    log_dest file /var/log/mosquitto.log
    log_dest stderr
    include_dir /etc/conf.d
  /etc/conf.d/listener.conf: "listener 883\nacl_file /etc/acl"
  /etc/acl 600 1500: x
cases:
  - name: with a config
    run: mosquitto -c /etc/mosquitto.conf
    denied: [write /run/mosquitto.pid, possible write /var/lib, possible write /var/log/mosquitto.log, listen 883, read /etc/acl]
  - name: it reads no config unless told to
    run: mosquitto
