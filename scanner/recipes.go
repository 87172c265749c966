package scanner

// Recipes is a set of descriptions of programs.
type Recipes struct{}

// LoadRecipes returns the built-in recipes together with those in the given directories.
func LoadRecipes(_ ...string) (*Recipes, error) {
	return &Recipes{}, nil
}
