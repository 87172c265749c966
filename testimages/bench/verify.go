package main

import (
	"fmt"
	"path/filepath"
)

// verify measures how much longer a server takes to verify than a short job. Both are cases of the open corpus.
func (b *bench) verify() error {
	if err := need("podman"); err != nil {
		return err
	}
	run := func(name, tag string) contestant {
		return contestant{name, func(dir string) (cost, error) {
			return b.uidready(dir, filepath.Join(b.scratch, "verify-cache"), "verify", "--engine", "podman", b.image+":"+tag)
		}}
	}
	costs, err := b.race(run("uidready verify, a short job", "workdir-read-only"), run("uidready verify, nginx", "nginx-unprivileged"))
	if err != nil {
		return err
	}
	more := costs[1].seconds - costs[0].seconds
	b.results.target("verify takes at most 4 s more for nginx than for a job", fmt.Sprintf("%.1f s more", more), more <= 4)
	return nil
}
