package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPanicBecomesOneLine(t *testing.T) {
	err := Guard(func() error {
		defer func() { panic(recover()) }() // as a package that catches only its own panics does
		var none []error
		return none[len(t.Name())]
	})
	require.Regexp(t, `^internal error, .*index out of range.* \(in run.TestPanicBecomesOneLine.func1, line \d+\)$`, err.Error())
}
