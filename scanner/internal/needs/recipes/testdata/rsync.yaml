files:
  /usr/bin/rsync: program
  /src/a: text
  /closed/:
  /open/ 775:
cases:
  - name: closed target
    run: rsync -r /src/ /closed
    denied: [write /closed]
  - name: one file
    run: rsync /src/a /closed/a
    denied: [write /closed]
  - name: times of a foreign directory
    run: rsync -av /src/ /open
    denied: [own /open]
  - name: without those times
    run: rsync -rlD /src/ /open
  - name: a directory of its own
    run: rsync -a /src /open
  - name: another host
    run: rsync -a /src/ host:/closed
