files:
  /usr/bin/java: program
  /opt/tomcat/conf/server.xml: |
    <Server port="-1"><Service>
      <Connector port="${http.port:-8080}" redirectPort="443"/>
      <!-- <Connector port="81"/> -->
      <Engine><Host appBase="webapps" unpackWARs="true"/></Engine>
    </Service></Server>
  /opt/tomcat/webapps/:
  /opt/tomcat/logs/ 1777:
  /opt/tomcat/work/ 1777:
cases:
  - name: official image
    run: java -Dcatalina.base=/opt/tomcat org.apache.catalina.startup.Bootstrap start
  - name: a WAR to unpack, on a low port
    run: java -Dcatalina.base=/opt/tomcat -Dhttp.port=80 org.apache.catalina.startup.Bootstrap start
    files: {/opt/tomcat/webapps/shop.war: x}
    denied: [possible write /opt/tomcat/webapps, listen 80]
  - name: a JSP to compile, and a closed config
    run: java -Dcatalina.home=/opt/tomcat org.apache.catalina.startup.Bootstrap start
    files: {/opt/tomcat/webapps/shop/index.jsp: x, /opt/tomcat/work/: '', /opt/tomcat/conf/web.xml 640 1500: x}
    denied: [write /opt/tomcat/work, possible write /opt/tomcat/work, read /opt/tomcat/conf/web.xml]
  - name: the application's log, in a place that a flag names
    run: java -Dcatalina.base=/opt/tomcat -Dlogs=/var org.apache.catalina.startup.Bootstrap start
    files:
      /opt/tomcat/webapps/ROOT/WEB-INF/classes/logback-spring.xml: |
        <configuration><appender name="F"><file>${logs:-/tmp}/a.log</file></appender><root><appender-ref ref="F"/></root></configuration>
    denied: [write /var/a.log]
