package scanner

import "github.com/uidready/uidready/scanner/internal/needs/recipes"

// Recipes is a set of descriptions of programs, safe for concurrent use. docs/recipes.md gives their format.
type Recipes struct {
	set *recipes.Set
}

// LoadRecipes returns the built-in recipes together with those in the given directories.
// A recipe replaces an earlier one of the same name.
func LoadRecipes(dirs ...string) (*Recipes, error) {
	set, err := recipes.Load(dirs...)
	if err != nil {
		return nil, err
	}
	return &Recipes{set}, nil
}

// orBuiltin relies on a nil Set holding the built-in recipes.
func (r *Recipes) orBuiltin() *recipes.Set {
	if r == nil {
		return nil
	}
	return r.set
}
