//go:build !linux

package pinpoint

func fixAddresses() (restore func()) { return func() {} }
