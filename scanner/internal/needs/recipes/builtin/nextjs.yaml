name: nextjs
match:
  - programs: [next]
  - programs: [node]
    after: [bin/next, .bin/next]
  # The standalone output is a server.js with the build beside it.
  - programs: [node, bun]
    if: ['$(arg 1) is (.*/)?server\.js', $(exists $(dir $(arg 1))/.next/required-server-files.json)]
runtime: true
skip: $(has -v|--version|-h|--help)
flags: [-H, --hostname]
vars:
  project: [{value: $(dir $(arg 1)), if: $(arg 1) is .*server\.js}, $(arg 2), $(cwd)]
  building: [{value: $(arg 1), pick: '^(?:dev|build)$'}, {value: dev, unless: $(arg 1)}]
needs:
  - write-dir: $(project)/.next
    if: $(building)
    tree: true
    why: writes its build
    advice: run "next build" when the image is built, and "next start" in the container
  - unless: $(building)
    needs:
      - read: $(project)/.next
        tree: true
        level: likely
        why: loads its build
      - write-dir: $(project)/.next/cache
        level: possible
        why: caches images and fetched data, and logs an error for each if it cannot
      - write-dir: $(project)/.next/server
        if: '$(content $(project)/.next/prerender-manifest.json) is (?s).*"initialRevalidateSeconds": ?\d.*'
        tree: true
        level: possible
        why: rewrites the pages that it revalidates
  - listen: [$(flag -p|--port), $(env PORT)]
    unless: $(arg 1) is build
    why: listens
