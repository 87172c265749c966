files:
  /usr/bin/keytool: program
  /etc/store: keys
cases:
  - name: import
    run: keytool -importcert -keystore /etc/store
    denied: [write /etc/store]
  - name: list
    run: keytool -list -keystore /etc/store
