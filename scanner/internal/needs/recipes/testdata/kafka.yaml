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
  - name: the image's setup replaces the logging files, and formats the storage
    run: java kafka.docker.KafkaDockerWrapper setup -D /etc/kafka/docker -F /opt/kafka/config
    env: [KAFKA_LOG_DIRS=/var/lib/b]
    files: {/etc/kafka/docker/log4j2.yaml: x, /opt/kafka/config/server.properties 664: x, /opt/kafka/config/log4j2.yaml 664: x}
    denied: [replace /opt/kafka/config/log4j2.yaml, write /var/lib/b]
  - name: a script that excuses one message
    run: sh -ec 'said=$(java kafka.docker.KafkaDockerWrapper setup -F /opt/kafka/config 2>&1) || echo $said | grep formatted || { echo $said && (exit 1); }; true'
    denied: [write /opt/kafka/config/server.properties]
  - name: a script that has another way
    run: sh -ec 'java kafka.docker.KafkaDockerWrapper setup -F /opt/kafka/config || touch /tmp/plain || exit 1'
    denied: [possible write /opt/kafka/config/server.properties]
