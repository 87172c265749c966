package recipes

import "github.com/uidready/uidready/scanner/internal/needs/startup"

// Names lists the recipes.
func (s *Set) Names() []string {
	var names []string
	for _, r := range s.recipes {
		names = append(names, r.name)
	}
	return names
}

// Recognising lists the recipes that match a command.
func (s *Set) Recognising(run *startup.Run, cmd startup.Command) []string {
	var names []string
	for _, r := range s.recipes {
		if r.recognise(run, cmd) != nil {
			names = append(names, r.name)
		}
	}
	return names
}

// RecognisingUse lists the recipes that match the use of a library.
func (s *Set) RecognisingUse(run *startup.Run, cmd startup.Command, env func() map[string]string) []string {
	var names []string
	for _, r := range s.recipes {
		if r.recogniseUse(run, cmd, env) != nil {
			names = append(names, r.name)
		}
	}
	return names
}
