require 'webrick'
require_relative 'lib/logging'

server = WEBrick::HTTPServer.new(Port: ENV.fetch('PORT', 4567).to_i)
server.mount_proc('/') do |request, response|
  LOG.info(request.path)
  response.body = 'the shop is open'
end
server.start
