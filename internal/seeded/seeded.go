// Package seeded makes the property tests of a package that imports it try the
// same cases in every run. The flag -rapid.seed=0 tries new ones.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // it defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
