files:
  /usr/bin/java: program
  /opt/kafka/config/server.properties: "log.dirs=/var/lib/a, /tmp/b\nlisteners=PLAINTEXT://:9092,SSL://0.0.0.0:443\nadvertised.listeners=SSL://kafka:444"
cases:
  - name: broker
    run: java -cp /opt/kafka/libs -Dkafka.logs.dir=/opt/kafka/logs kafka.Kafka /opt/kafka/config/server.properties
    denied: [write /var/lib/a, listen 443, write /opt/kafka/logs + set-env LOG_DIR=/tmp/kafka]
  - name: overrides
    run: java kafka.Kafka /opt/kafka/config/server.properties --override log.dirs=/tmp/k --override listeners=PLAINTEXT://:9092
  - name: formatting the storage
    run: java kafka.tools.StorageTool format -t id -c /opt/kafka/config/server.properties
    denied: [write /var/lib/a]
  - name: the image's setup
    run: java kafka.docker.KafkaDockerWrapper setup --final-configs-dir /opt/kafka/config
    denied: [write /opt/kafka/config/server.properties]
