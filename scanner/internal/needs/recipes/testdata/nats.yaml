files:
  /usr/sbin/nats-server: program
  /data/ 755 1500:
cases:
  - name: with JetStream
    run: nats-server -js -sd /data
    denied: [write /data]
  - name: without it
    run: nats-server -sd /data
