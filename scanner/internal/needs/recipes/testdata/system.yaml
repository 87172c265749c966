files:
  /usr/sbin/update-ca-certificates: "#!/bin/sh\n"
  /usr/sbin/ldconfig: program
  /etc/ssl/certs/:
  /etc/ld.so.cache: cache
cases:
  - name: certificates
    run: update-ca-certificates
    denied: [write /etc/ssl/certs]
  - name: a setup step that nobody checks is a warning
    run: sh -c "update-ca-certificates; sleep 9"
    denied: [possible write /etc/ssl/certs]
  - name: library cache
    run: ldconfig
    denied: [root CMD]
  - name: listing libraries
    run: ldconfig -p
  - name: a certificate in a closed directory
    run: sscg -q --cert-file /etc/tls/a.crt --cert-key-file /tmp/a.key --ca-file /tmp/ca.crt
    files: {/usr/bin/sscg: program, /etc/tls/ 755 1500: ''}
    denied: [write /etc/tls/a.crt]
  - name: sscg asked for its options
    run: sscg --help
    files: {/usr/bin/sscg: program}
