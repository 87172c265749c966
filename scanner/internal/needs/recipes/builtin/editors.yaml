name: editors-in-place
match:
  - programs: [yq]
    if: $(has -i|--inplace|--in-place)
  - programs: [crudini]
    if: $(has --set|--del|--merge)
    unless: $(has --output)
  - programs: [sponge]
setup: $(name)
vars:
  edited: [{value: $(arg 1), if: $(name) is crudini}, {value: $(args), pick: '(?:^| )([^ '']+)$'}]
needs:
  # They rename a new file over the old one where they may, and else write into it.
  - replace: $(edited)
    if: $(writable $(dir $(edited)))
    edits: true
    why: edits this file
  - write: $(edited)
    unless: $(writable $(dir $(edited)))
    edits: true
    why: edits this file
---
name: editors-perl
match:
  - programs: [perl, ruby]
    if: ['$(word 1) is -.*', '$(word*) is -[0-9aclnpsw]*i.*']
    unless: $(word*) is .*\.(pl|rb)
needs:
  # It warns about a file that it cannot edit, and still succeeds.
  - replace: $(exists* $(arg*))
    level: possible
    edits: true
    why: edits this file
---
name: editors-xmlstarlet
match:
  - programs: [xmlstarlet]
    if: $(has -L|--inplace)
setup: $(name)
needs:
  - write: {value: $(args), pick: '(?:^| )([^ '']+)$'}
    edits: true
    why: edits this file
---
name: editors-templates
match:
  - programs: [gomplate, j2, jinja2, envtpl]
    if: $(flag -o|--out|--outfile|--output-file)
setup: $(name)
needs:
  - write: $(flag* -o|--out|--outfile|--output-file)
    except: '-'
    edits: true
    why: renders a template
---
name: editors-dockerize
match:
  - programs: [dockerize]
vars:
  # Its flags end where the command starts.
  own: {value: $(args), pick: '^(?:--?(?:template|stdout|stderr|wait|timeout|delims|wait-retry-interval|wait-http-header) (?:''[^'']*''|\S+) ?|-\S+ ?)*'}
needs:
  - for: {value: $(own), pick: '-template[ =]''?[^ :]+:([^ '']+)'}
    write: $(it)
    unless: $(exists $(it)/*)
    edits: true
    why: renders a template
  - start: {value: $(args), pick: '^(?:--?(?:template|stdout|stderr|wait|timeout|delims|wait-retry-interval|wait-http-header) (?:''[^'']*''|\S+) ?|-\S+ ?)*(.*)'}
