files:
  /usr/bin/ruby: program
  /usr/bin/bundle: "#!/usr/bin/ruby\n"
  /usr/bin/puma: "#!/usr/bin/ruby\n"
  /srv/bin/rails: "#!/usr/bin/env ruby\n"
  /srv/config/application.rb: x
  /srv/config/database.yml: |
    default: &default
      pool: <%= ENV.fetch("THREADS") { 5 } %>
    development:
      <<: *default
      database: db/development.sqlite3
    production:
      database: shop
  /srv/config/puma.rb: |
    port ENV.fetch("PORT") { 80 }
    pidfile ENV.fetch("PIDFILE") { "tmp/pids/server.pid" }
  /srv/tmp/cache/:
  /srv/tmp/pids/:
cases:
  - name: server
    run: bin/rails server -b 0.0.0.0
    dir: /srv
    denied:
      - create /srv/tmp/sockets
      - replace /srv/tmp/pids/server.pid
      - write /srv/db
      - possible write /srv/tmp/cache
      - possible write /srv/log/development.log
  - name: Puma through Bundler
    run: bundle exec puma -C config/puma.rb
    dir: /srv
    env: [RAILS_ENV=production, RAILS_LOG_TO_STDOUT=1]
    files: {/srv/config/master.key 600 1500: x, /srv/tmp/cache/ 775: ''}
    denied: [listen 80, write /srv/tmp/pids/server.pid, read /srv/config/master.key]
