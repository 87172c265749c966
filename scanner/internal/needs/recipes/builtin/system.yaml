name: ca-certificates
match:
  - programs: [update-ca-certificates, update-ca-trust]
    script: true
skip: $(has -h|--help)
setup: $(name)
needs:
  - write-dir:
      - {value: $(exists /etc/pki/ca-trust/extracted), if: $(name) is update-ca-trust}
      - $(flag --etccertsdir)
      - $(exists /etc/ssl/certs)
    why: rebuilds the trusted certificates
    advice: run $(name) when the image is built
---
name: ldconfig
match:
  - programs: [ldconfig]
    script: true
skip: [$(word 1), $(writable /etc)]
setup: $(name)
needs:
  # It replaces a file in /etc. Opening /etc for that would be unsafe, so it counts as root's work.
  - root: $(exists /etc/ld.so.cache)
    why: rebuilds the library cache with ldconfig
    advice: run ldconfig when the image is built
---
# Fedora's and RHEL's generator of self-signed certificates: sscg(8).
name: sscg
match:
  - programs: [sscg]
skip: $(has -?|--help|--usage|-V|--version)
setup: $(name)
needs:
  - write: [$(flag --cert-file), service.pem]
    fresh: true
    why: writes a new certificate
  - write: [$(flag --cert-key-file), service-key.pem]
    fresh: true
    why: writes a new key
  - write: [$(flag --ca-file), ca.crt]
    fresh: true
    why: writes the certificate of its authority
