files:
  /coredns: program
cases:
  - name: no Corefile
    run: /coredns
    denied: [listen 53]
  - name: default port moved by a flag
    run: /coredns -dns.port 5353
    files:
      /Corefile: ". {\n  forward . 10.0.0.1:53\n  health :80\n}"
    denied: [listen 80]
  - name: ports in the Corefile
    run: /coredns -conf /etc/Corefile
    files:
      /etc/Corefile: ".:5353 {\n}\ntls://example.org {\n}"
    denied: [listen 853]
