require 'pstore'
require 'sinatra/base'

class Counter < Sinatra::Base
  set :store, PStore.new(ENV['STORE'] || File.expand_path('db/visits.pstore', __dir__))

  get '/' do
    settings.store.transaction { |db| db[:visits] = (db[:visits] || 0) + 1 }.to_s
  end
end
