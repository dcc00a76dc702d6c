package pinpoint

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// fixAddresses turns address randomisation off for the processes that this goroutine starts
// until it calls restore, because a program compiled by Verificarlo knows its sites by their
// addresses. Other programs do not need it, so it does not matter if a sandbox refuses.
func fixAddresses() (restore func()) {
	const query, noRandomize = 0xffffffff, 0x0040000
	runtime.LockOSThread()
	old, _, _ := unix.RawSyscall(unix.SYS_PERSONALITY, query, 0, 0)
	_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, old|noRandomize, 0, 0)
	return func() {
		_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, old, 0, 0)
		runtime.UnlockOSThread()
	}
}
