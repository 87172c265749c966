require "webrick"
require "yaml"

settings = YAML.load_file(File.join(__dir__, "config", "settings.yml"))
server = WEBrick::HTTPServer.new(Port: 4567)
server.mount_proc("/") { |_, res| res.body = settings["greeting"] }
server.start
