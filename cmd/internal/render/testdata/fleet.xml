<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="uidready" tests="15" failures="6" errors="4" skipped="3">
  <testsuite name="Deployment shop/api" tests="1" failures="1" errors="0" skipped="0">
    <properties>
      <property name="verdict" value="not-ready"></property>
      <property name="action" value="fix-and-patch"></property>
    </properties>
    <testcase name="will run" classname="Deployment shop/api">
      <failure message="not-ready" type="not-ready">verdict    NOT READY under restricted-v2&#xA;image      mirror.example/shop/api:2  NOT READY under restricted-v2&#xA;at         deploy/shop.yaml:12&#xA;action     fix and patch&#xA;next       uidready fix --from-report AUDIT.json --to-prefix REGISTRY/PATH -o fixed.json&#xA;           uidready patch MANIFESTS --fixed fixed.json</failure>
    </testcase>
  </testsuite>
  <testsuite name="StatefulSet shop/db" tests="2" failures="1" errors="1" skipped="0">
    <properties>
      <property name="verdict" value="rejected"></property>
      <property name="action" value="decide"></property>
    </properties>
    <testcase name="will run" classname="StatefulSet shop/db">
      <error message="rejected" type="rejected">verdict    REJECTED&#xA;at         shop/templates/db.yaml (-:40)&#xA;account    db&#xA;least SCC  nonroot-v2&#xA;unchecked  its images were not checked; name a Linux image in the manifest, waive the workload, or pass --skip-images&#xA;action     decide</error>
    </testcase>
    <testcase name="scc-rejected: no SCC admits the pod" classname="StatefulSet shop/db">
      <failure message="no SCC admits the pod" type="scc-rejected">because    -:52   .containers[0].runAsUser: Invalid value: 999&#xA;fix        remove runAsUser&#xA;           or grant nonroot-v2</failure>
    </testcase>
  </testsuite>
  <testsuite name="Deployment shop/gateway" tests="1" failures="0" errors="1" skipped="0">
    <properties>
      <property name="verdict" value="unchecked"></property>
      <property name="action" value="check"></property>
    </properties>
    <testcase name="will run" classname="Deployment shop/gateway">
      <error message="unchecked" type="unchecked">verdict    UNCHECKED but ADMITTED under anyuid&#xA;unchecked  no image was checked for container proxy; name a Linux image in the manifest, waive the workload, or pass --skip-images&#xA;action     check the images</error>
    </testcase>
  </testsuite>
  <testsuite name="DaemonSet logs/agent" tests="2" failures="2" errors="0" skipped="0">
    <properties>
      <property name="verdict" value="rejected"></property>
      <property name="action" value="admin"></property>
    </properties>
    <testcase name="will run" classname="DaemonSet logs/agent">
      <failure message="rejected" type="rejected">verdict    REJECTED&#xA;account    agent&#xA;least SCC  privileged&#xA;action     ask an administrator</failure>
    </testcase>
    <testcase name="scc-rejected: no SCC admits the pod" classname="DaemonSet logs/agent">
      <failure message="no SCC admits the pod" type="scc-rejected"></failure>
    </testcase>
  </testsuite>
  <testsuite name="quay.io/shop/web:1.4 linux/amd64" tests="2" failures="1" errors="0" skipped="0">
    <properties>
      <property name="verdict" value="not-ready"></property>
    </properties>
    <testcase name="unwritable-path: /app/data is not writable" classname="quay.io/shop/web:1.4 linux/amd64" file="web/Containerfile" line="7">
      <failure message="/app/data is not writable" type="unwritable-path">is         root:root drwxr-xr-x&#xA;at         web/Containerfile:7&#xA;needed by  CMD → /app/run.sh:3   date &gt; /app/data/started&#xA;set by     layer 3: RUN mkdir /app/data&#xA;fix        RUN chgrp 0 /app/data &amp;&amp; chmod g=u /app/data</failure>
    </testcase>
    <testcase name="numeric-user: USER is the name app" classname="quay.io/shop/web:1.4 linux/amd64">
      <system-out>because    USER   app&#xA;fix        USER 1500</system-out>
    </testcase>
  </testsuite>
  <testsuite name="mirror.example/shop/api:2 linux/amd64" tests="3" failures="1" errors="0" skipped="2">
    <properties>
      <property name="verdict" value="not-ready"></property>
    </properties>
    <testcase name="unwritable-path: /app/data is not writable" classname="mirror.example/shop/api:2 linux/amd64">
      <skipped message="in the baseline"></skipped>
      <system-out>is         app:app drwxr-xr-x&#xA;needed by  CMD → /app/run.sh:3   date &gt; /app/data/started&#xA;set by     layer 3: RUN mkdir /app/data&#xA;fix        RUN chgrp 0 /app/data &amp;&amp; chmod g=u /app/data&#xA;baseline   known already, so it does not fail the gate</system-out>
    </testcase>
    <testcase name="numeric-user: USER is the name app" classname="mirror.example/shop/api:2 linux/amd64">
      <skipped message="waived: the vendor&#39;s image (until 2999-05-01)"></skipped>
      <system-out>because    USER   app&#xA;fix        USER 1500&#xA;waived     the vendor&#39;s image (until 2999-05-01)</system-out>
    </testcase>
    <testcase name="privileged-port: port 80 cannot be bound" classname="mirror.example/shop/api:2 linux/amd64">
      <failure message="port 80 cannot be bound" type="privileged-port"></failure>
    </testcase>
  </testsuite>
  <testsuite name="quay.io/shop/job:1-uid linux/amd64" tests="1" failures="0" errors="0" skipped="0">
    <properties>
      <property name="verdict" value="ready"></property>
    </properties>
    <testcase name="no findings" classname="quay.io/shop/job:1-uid linux/amd64"></testcase>
  </testsuite>
  <testsuite name="quay.io/shop/db:15 linux/amd64" tests="1" failures="0" errors="1" skipped="0">
    <properties>
      <property name="verdict" value="inconclusive"></property>
    </properties>
    <testcase name="runs as its own user" classname="quay.io/shop/db:15 linux/amd64">
      <error message="it fails as its own user too; give it what it lacks with --env" type="inconclusive">because    it fails as its own user too; give it what it lacks with --env</error>
    </testcase>
  </testsuite>
  <testsuite name="quay.io/shop/gone:1" tests="1" failures="0" errors="1" skipped="0">
    <properties>
      <property name="verdict" value="error"></property>
    </properties>
    <testcase name="can be read" classname="quay.io/shop/gone:1">
      <error message="the registry has no such tag" type="error">error      the registry has no such tag</error>
    </testcase>
  </testsuite>
  <testsuite name="notices" tests="1" failures="0" errors="0" skipped="1">
    <testcase name=".uidready.yaml:4: the waiver for rule needs-root is unused" classname="notices">
      <skipped message=".uidready.yaml:4: the waiver for rule needs-root is unused"></skipped>
    </testcase>
  </testsuite>
</testsuites>
