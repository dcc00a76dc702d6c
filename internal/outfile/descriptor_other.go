//go:build !unix

package outfile

import (
	"errors"
	"io/fs"
	"os"
)

// Windows has no paths for descriptors, and refuses to replace a file that the shell holds open.

func redirectedTo(fs.FileInfo) (descriptor int, ok bool) { return 0, false }
func checkDescriptor(int) error                          { return errors.ErrUnsupported }
func duplicate(int) (*os.File, error)                    { return nil, errors.ErrUnsupported }
