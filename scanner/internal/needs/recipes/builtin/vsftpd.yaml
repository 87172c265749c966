name: vsftpd
match:
  - programs: [vsftpd]
skip: $(has -v)
config:
  - file: [{value: $(word*), pick: '^[^-].*'}, $(exists /etc/vsftpd.conf), /etc/vsftpd/vsftpd.conf]
    syntax: ini
  - text: {value: $(word*), pick: ^-o(.+)}
    syntax: ini
needs:
  - own: $(config)
    why: refuses a config file that another user owns
    advice: copy the file to /tmp when the container starts, and name the copy
  - root: $(name)
    unless: $(conf run_as_launching_user) is yes|true|1
    why: switches to each user that logs in
    advice: set "run_as_launching_user=YES"
  - listen: [$(conf listen_port), 21]
    why: listens
    advice: set "listen_port=2121"
