# Only read: lau/tzdata#52 and pentacent/keila#285. A release starts every application in its lib.
name: elixir-release
match:
  - programs: [erlexec]
    if: $(env RELEASE_ROOT)
runtime: true
vars:
  settings: $(content* $(env RELEASE_ROOT)/releases/*/sys.config $(env RELEASE_ROOT)/releases/*/*.exs)
needs:
  - write-dir: $(exists $(env RELEASE_ROOT)/lib/tzdata-*/priv)
    if: $(word*) is --no-halt
    unless: $(settings) is (?s).*tzdata.*(autoupdate|data_dir).*
    level: likely
    why: notes each check for new time zones, and its updater crashes every few seconds if it cannot
    advice: 'configure "config :tzdata, :autoupdate, :disabled"'
