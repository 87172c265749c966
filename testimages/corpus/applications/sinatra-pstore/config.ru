require './app'
run Counter
