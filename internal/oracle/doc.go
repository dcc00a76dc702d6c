// Package oracle makes up models and properties from seeds, and finds their true values by itself.
// Its tests hold every engine and every reduction to those values.
//
// It imports nothing of refract, so that no fault can be common to the product and its judge. A
// generator builds small trees of its own (expr.go, model.go, formula.go). The product gets them as
// PRISM text, through product_test.go alone. The oracle composes the modules and searches the states
// (space.go), and evaluates each operator by its definition: it tries strategies (strategies.go) and
// eliminates states (chain.go), in fractions where it can and otherwise in 512 bits (number.go).
//
// Cases come in families (families.go), each of which aims at one way to lose a proof.
package oracle
