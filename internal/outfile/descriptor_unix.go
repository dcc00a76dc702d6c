//go:build unix

package outfile

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// standard is the file for descriptor 1 or 2, or else nil. A program may have moved os.Stderr to
// another descriptor, and the user's 2 is then that one.
func standard(descriptor int) *os.File {
	return map[int]*os.File{unix.Stdout: os.Stdout, unix.Stderr: os.Stderr}[descriptor]
}

// redirectedTo finds a file that the shell has made the standard output or error, as in ">> run.log".
func redirectedTo(info fs.FileInfo) (descriptor int, ok bool) {
	for _, descriptor := range []int{unix.Stdout, unix.Stderr} {
		if open, err := standard(descriptor).Stat(); err == nil && os.SameFile(open, info) {
			return descriptor, true
		}
	}
	return 0, false
}

// checkDescriptor accepts a descriptor that was passed to this process for writing. Those that Go
// opens for itself are told by being closed on exec.
func checkDescriptor(descriptor int) error {
	flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 {
		return fmt.Errorf("descriptor %d is not open", descriptor)
	}
	mode, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFL, 0)
	if err != nil || mode&unix.O_ACCMODE == unix.O_RDONLY {
		return fmt.Errorf("descriptor %d is not open for writing", descriptor)
	}
	return nil
}

// duplicate shares the descriptor's position, which opening its name again would not.
func duplicate(descriptor int) (*os.File, error) {
	original := uintptr(descriptor)
	if f := standard(descriptor); f != nil {
		original = f.Fd()
	}
	copied, err := unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), fmt.Sprint("/dev/fd/", descriptor)), nil
}
