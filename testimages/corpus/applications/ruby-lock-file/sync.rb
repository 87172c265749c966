ROOT = File.expand_path('..', __dir__)

File.open(File.join(ROOT, 'tmp', 'sync.lock'), File::RDWR | File::CREAT, 0o644) do |lock|
  lock.flock(File::LOCK_EX)
  puts 'in sync'
end
