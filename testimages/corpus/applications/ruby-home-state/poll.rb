#!/usr/bin/env ruby
require 'fileutils'

class Poller
  def initialize(state_dir = File.join(Dir.home, '.feeds'))
    @state_dir = state_dir
  end

  def run
    FileUtils.mkdir_p(@state_dir)
    File.write(File.join(@state_dir, 'last-run'), Time.now.to_s)
  end
end

Poller.new.run
