files:
  /usr/bin/java: program
  /usr/bin/mvn: "#!/bin/sh\nexec java"
  /srv/gradlew: "#!/bin/sh\nexec java"
  /srv/app.jar: x
cases:
  - name: plain application
    run: java -Xmx1g -Xlog:gc -Xlog:gc*:stdout:time -jar /srv/app.jar
  - name: log, port and JMX file
    run: java -Xlog:gc*:file=/var/log/gc.log:time -jar /srv/app.jar --server.port=80
    env: [JAVA_TOOL_OPTIONS=-Dcom.sun.management.jmxremote.password.file=/etc/jmx]
    files: {/etc/jmx 600 1500: x}
    denied: [replace /var/log/gc.log, listen 80, own /etc/jmx]
  - name: version
    run: java -Xloggc:/var/log/gc.log -version
  - name: Maven
    run: mvn spring-boot:run
    dir: /srv
    files: {/srv/pom.xml: x}
    denied: [write /.m2, write /srv/target]
  - name: Gradle
    run: /srv/gradlew run
    denied: [write /.gradle]
