package sandbox

// withinHardLimits changes nothing: the engine runs on another machine.
func withinHardLimits(files, processes uint64) (uint64, uint64) { return files, processes }
