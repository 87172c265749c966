files:
  /usr/sbin/vsftpd: program
  /etc/vsftpd.conf: listen=YES
cases:
  - name: stock
    run: vsftpd
    denied: [own /etc/vsftpd.conf, root CMD, listen 21]
  - name: with a copy of its config
    run: sh -ec "cp /etc/vsftpd.conf /tmp; vsftpd /tmp/vsftpd.conf -olisten_port=2121 -orun_as_launching_user=YES"
