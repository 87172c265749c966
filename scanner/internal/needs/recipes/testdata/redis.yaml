files:
  /usr/bin/redis-check-rdb: program
  /usr/bin/redis-server: -> redis-check-rdb
  /usr/bin/valkey-server: program
  /data/ 755 1500:
  /etc/redis.conf: "dir /data\nsave 60 1\nsave \"\"\nlogfile \"\"\npidfile /run/redis.pid"
cases:
  - name: snapshots are on by default
    run: valkey-server
    dir: /data
    denied: [write /data]
  - name: cache by flags
    run: redis-server --save "" --appendonly no
    dir: /data
  - name: cache by config
    run: redis-server /etc/redis.conf
  - name: flags override the config
    run: redis-server /etc/redis.conf "--appendonly yes" --unixsocket /run/redis.sock
    denied: [write /data, replace /run/redis.sock]
  - name: sentinel
    run: redis-server /etc/redis.conf --sentinel
    denied: [write /etc/redis.conf]
  - name: flags that cannot be known
    run: sh -c "redis-server $(discover)"
    dir: /data
    files: {/usr/bin/discover: program}
    denied: [possible write /data]
