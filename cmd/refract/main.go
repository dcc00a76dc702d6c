// Refract is a probabilistic model checker for the PRISM language.
package main

import (
	"os"

	"github.com/refract-mc/refract/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
