name: kafka
match:
  - programs: [java]
    after: kafka.Kafka
  - programs: [java]
    after: kafka.tools.StorageTool
    if: $(arg 1) is format
skip: $(has --version|-h|--help)
vars:
  data: {value: [$(conf log.dirs), $(conf log.dir), /tmp/kafka-logs], pick: '[^,\s]+'}
config:
  - file: [$(flag --config|-c), $(arg 1)]
    syntax: ini
  - text: $(flag* --override)
    syntax: ini
needs:
  - write-dir: {all: [$(data), $(conf metadata.log.dir)]}
    tree: true
    why: keeps its partitions
  - unless: $(arg 1) is format
    needs:
      - write-dir: $(flag -Dkafka.logs.dir)
        level: likely
        why: writes its logs and the JVM's
        set-env: LOG_DIR=/tmp/kafka
      - listen: {value: $(conf listeners), pick: '[^,\s]+'}
        why: listens
      - read: $(conf* *ssl.keystore.location|*ssl.truststore.location)
        why: loads its keys
---
name: kafka-image-setup
match:
  - programs: [java]
    after: kafka.docker.KafkaDockerWrapper
    if: $(arg 1) is setup
# Read: core/src/main/scala/kafka/docker/KafkaDockerWrapper.scala of apache/kafka.
vars:
  final: $(flag --final-configs-dir|-F)
  sources: {all: [$(flag --default-configs-dir|-D), $(flag --mounted-configs-dir|-M)]}
needs:
  - write: $(final)/server.properties
    why: writes its configuration when it starts
  - replace: $(final)/$(base* $(exists* $(sources)/*log4j*))
    why: copies its logging configuration there when it starts
  # Each KAFKA_ variable becomes a setting, and the storage is then formatted.
  - write-dir: {value: $(env* KAFKA_LOG_DIRS|KAFKA_METADATA_LOG_DIR), pick: '[^,\s]+'}
    tree: true
    why: keeps its partitions
  - listen: {value: $(env KAFKA_LISTENERS), pick: '[^,\s]+'}
    why: listens
