require 'logger'

ROOT = File.expand_path('..', __dir__)
LOG = Logger.new(File.join(ROOT, 'log', "#{ENV.fetch('APP_ENV', 'production')}.log"))
