files:
  /usr/bin/ssh: program
  /usr/bin/ssh-keygen: program
  /usr/sbin/sshd: program
  /etc/ssh/ssh_host_rsa_key 600: x
  /etc/ssh/sshd_config: "Include /etc/ssh/sshd_config.d/*.conf\n#Port 2222"
cases:
  - name: the runtime adds the passwd entry
    run: ssh host
  - name: no passwd entry, and another user's files
    run: ssh -i /home/app/key host
    env: [HOME=/home/app]
    files: {/etc/passwd: '', /home/app/key 600 1500: x, /home/app/.ssh/config 644 1500: x}
    denied: [passwd CMD, read /home/app/key, own /home/app/.ssh/config]
  - name: stock server
    run: sshd -D
    denied: [listen 22, read /etc/ssh/ssh_host_rsa_key, possible root CMD]
  - name: server with a key of its own
    run: sh -ec "ssh-keygen -N '' -f /tmp/key; sshd -D -o Port=2222"
    files: {/etc/ssh/sshd_config.d/own.conf: HostKey /tmp/key}
    denied: [possible root CMD]
