files:
  /usr/bin/mongod: program
  /data/db/ 755 1500:
cases:
  - name: defaults
    run: mongod --bind_ip_all
    denied: [write /data/db]
  - name: config with a key file
    run: mongod -f /etc/mongod.conf
    files:
      /etc/mongod.conf: "storage:\n  dbPath: /tmp\nsystemLog:\n  path: /var/log/mongod.log\nsecurity.keyFile: /etc/keyfile"
      /etc/keyfile 400 1500: x
    denied: [write /var/log/mongod.log, own /etc/keyfile]
  - name: version
    run: mongod --version
