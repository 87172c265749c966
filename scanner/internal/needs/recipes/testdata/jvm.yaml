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
  - name: an unpacked application's database and port
    run: java -cp /srv/resources:/srv/libs/* Main
    files:
      /srv/resources/application.properties: "server.port=80\nspring.datasource.url=jdbc:h2:file:/var/lib/shop/db;AUTO_SERVER=TRUE"
    denied: [listen 80, write /var/lib/shop]
  - name: a database in memory, and no server
    run: java -cp /srv/resources Main
    files:
      /srv/resources/application.properties: "server.port=80\nspring.main.web-application-type=none\nspring.datasource.url=jdbc:h2:mem:a"
  - name: Spark with packages
    run: java org.apache.spark.deploy.SparkSubmit --packages a:b:1 job.py
    denied: [write /.ivy2]
  - name: Spark with Ivy moved
    run: java org.apache.spark.deploy.SparkSubmit --packages a:b:1 --conf spark.jars.ivy=/tmp/ivy job.py
  - name: H2 in the user's home, under Micronaut
    run: java -Duser.home=/var/lib/shop -Ddatasources.default.url=jdbc:h2:~/db;ACCESS_MODE_DATA=rws Main
    denied: [write /var/lib/shop]
  - name: a read-only H2 file
    run: java -Dspring.datasource.url=jdbc:h2:/srv/ref Main
    files: {/srv/ref.mv.db 444: x}
