name: runit
match:
  - programs: [runsvdir, runsv]
switches: [-P]
vars:
  given: {value: $(arg 1), in: $(cwd)}
needs:
  - for: [{value: $(given), if: $(name) is runsv}, $(dir* $(exists* $(given)/*/run))]
    unless: $(base $(it)) is \..*
    needs:
      - write-dir: $(it)/supervise
        why: keeps the state of the service
      - start: $(it)/run
        unless: $(exists $(it)/down)
        dir: $(it)
