name: nats
match:
  - programs: [nats-server]
runtime: true
skip: $(has -v|--version|-h|--help|-t|--signal|-sl)
needs:
  - write-dir: $(flag -sd|--sd|-store_dir|--store_dir)
    if: $(has -js|--js|-jetstream|--jetstream)
    why: stores JetStream's streams
