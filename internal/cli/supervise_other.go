//go:build !linux

package cli

// supervise runs work, and returns its exit code. Only Linux has limits that call for more.
func supervise(work func() int) int { return work() }
