// Package ddtest makes tests fail when they leak or misuse a decision diagram.
package ddtest

import (
	"testing"

	"github.com/refract-mc/refract/dd"
)

// Options returns options with every check on, for code that makes its own manager.
func Options() dd.Options {
	return dd.Options{Debug: true, Warnings: dd.WarningsFatal, Sanity: true}
}

// New returns a manager with every check on. The test fails if a reference remains at its end.
func New(t testing.TB) *dd.Manager {
	t.Helper()
	return Watch(t, dd.New(Options()))
}

// Scoped is New with a scope that stays open until the end of the test, and owns the test's results.
func Scoped(t testing.TB) *dd.Manager {
	t.Helper()
	m := New(t)
	t.Cleanup(m.Scope().Close)
	return m
}

// Watch makes the test fail if m was misused or holds a reference at the end. It returns m.
func Watch(t testing.TB, m *dd.Manager) *dd.Manager {
	t.Helper()
	t.Cleanup(func() {
		t.Helper()
		if err := m.CheckLeaks(); err != nil {
			t.Error(err)
		}
	})
	return m
}
