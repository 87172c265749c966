files:
  /opt/es/bin/elasticsearch: "#!/bin/bash\nexec java"
  /opt/es/bin/opensearch: "#!/bin/bash\nexec java"
  /opt/es/lib/:
  /opt/es/config/elasticsearch.yml: "path:\n  data: /var/lib/es"
  /opt/es/config/jvm.options: -Xlog:gc*,safepoint:file=logs/gc.log:utctime
cases:
  - name: unpacked as root
    run: /opt/es/bin/elasticsearch
    denied: [write /var/lib/es, write /opt/es/logs, write /opt/es/config, create /opt/es/plugins]
  - name: official image
    run: /opt/es/bin/elasticsearch -Epath.data=/tmp/data
    files: {/opt/es/config/ 775: '', /opt/es/logs/ 775: '', /opt/es/plugins/: ''}
  - name: OpenSearch with a keystore and a closed config
    run: /opt/es/bin/opensearch
    files:
      /opt/es/config/opensearch.keystore: x
      /opt/es/plugins/:
      /opt/es/config/opensearch.yml 660 1500: "path.logs: /tmp"
    denied: [read /opt/es/config, read /opt/es/config/opensearch.yml, write /opt/es/data, write /opt/es/logs]
