files:
  /usr/bin/yq: program
  /usr/bin/crudini: program
  /usr/bin/sponge: program
  /usr/bin/perl: program
  /usr/bin/xmlstarlet: program
  /usr/bin/gomplate: program
  /usr/bin/dockerize: program
  /closed/conf: old
  /open/ 775:
  /open/conf: old
cases:
  - name: yq
    run: yq -i .a=1 /closed/conf
    denied: [write /closed/conf]
  - name: yq in an open directory
    run: yq -i .a=1 /open/conf
  - name: yq only reads
    run: yq .a /closed/conf
  - name: crudini
    run: crudini --set /closed/conf a b c
    denied: [write /closed/conf]
  - name: sponge
    run: sponge /closed/conf
    denied: [write /closed/conf]
  - name: perl
    run: perl -pi -e s/80/8080/ /closed/conf /open/conf
    denied: [possible replace /closed/conf]
  - name: a flag of a Perl script
    run: perl tool.pl -i /closed/conf
  - name: xmlstarlet
    run: xmlstarlet ed -L -u a -v b /closed/conf
    denied: [write /closed/conf]
  - name: gomplate
    run: gomplate -f /a -o /closed/conf
    denied: [write /closed/conf]
  - name: dockerize
    run: dockerize -wait tcp://db:80 -template /a:/closed/conf -poll touch -a /closed/a
    denied: [write /closed/conf, write /closed/a]
  - name: dockerize without a command
    run: dockerize -template=/a:/closed/conf
    denied: [write /closed/conf]
  - name: what perl edited is unknown
    run: sh -ec "perl -i.bak -pe s/a/b/ /open/conf; if grep -q old /open/conf; then touch /closed/a; fi"
    denied: [possible write /closed/a]
  - name: what yq edited is unknown
    run: sh -ec "yq -i .a=1 /open/conf; if grep -q old /open/conf; then touch /closed/a; fi"
    denied: [possible write /closed/a]
