// Package scanner judges images for an arbitrary UID. It infers what the process needs,
// asks the kernel's rules whether that is allowed, and reports each denial with its evidence.
// It never executes anything from an image.
package scanner

import "github.com/uidready/uidready/scanner/report"

// Options says how an image will be run. The zero value is restricted-v2 with a pod that sets nothing.
type Options struct {
	Profile report.Profile
	Pod     report.Pod
	// Writable are paths that the process is known to write.
	Writable []string
	// Recipes describe programs; nil means the built-in ones.
	Recipes *Recipes
}
