package scanner

import "github.com/uidready/uidready/scanner/internal/needs/recipes"

// Recipes is a set of descriptions of programs, safe for concurrent use. docs/recipes.md gives their format.
type Recipes = recipes.Set

// LoadRecipes returns the built-in recipes together with those in the given directories.
// A recipe replaces an earlier one of the same name.
func LoadRecipes(dirs ...string) (*Recipes, error) { return recipes.Load(dirs...) }
