// Package outfile writes the files that a user asks for.
//
// A file is written beside its destination and renamed when it is complete, so a failure or an
// interruption leaves an earlier file whole. Check finds a bad destination before the work that
// would fill it is done. The name "stdout" means standard output, as it does in PRISM.
package outfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Stdout is the path that stands for standard output.
const Stdout = "stdout"

// Check reports an error if path cannot be written, or is the same file as one of the inputs.
func Check(path string, inputs ...string) error {
	if path == Stdout {
		return nil
	}
	target, old, err := locate(path)
	if err != nil || isStream(old) {
		return describe(path, err)
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && old != nil && os.SameFile(in, old) {
			return fmt.Errorf("cannot write %s: it is an input of this run", path)
		}
	}
	probe, err := createBeside(target)
	if err != nil {
		return describe(path, err)
	}
	return describe(path, errors.Join(probe.Close(), os.Remove(probe.Name())))
}

// Write replaces path by what fill writes, unless fill or a write fails. The writer is buffered and
// remembers a failed write, so fill need not check each one. The path Stdout selects stdout.
func Write(path string, stdout io.Writer, fill func(w *bufio.Writer) error) error {
	if path == Stdout {
		return pour(path, stdout, fill)
	}
	target, old, err := locate(path)
	if err != nil {
		return describe(path, err)
	}
	if isStream(old) {
		f, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return describe(path, err)
		}
		return errors.Join(pour(path, f, fill), describe(path, f.Close()))
	}
	f, err := createBeside(target)
	if err != nil {
		return describe(path, err)
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }() // both fail, harmlessly, after a commit
	if err := pour(path, f, fill); err != nil {
		return err
	}
	return describe(path, commit(f, target, old))
}

// WriteBytes replaces the file at path by data.
func WriteBytes(path string, stdout io.Writer, data []byte) error {
	return Write(path, stdout, func(w *bufio.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// locate follows symbolic links to the file to be replaced. old is nil if there is none yet.
func locate(path string) (target string, old fs.FileInfo, err error) {
	old, err = os.Stat(path)
	switch {
	case path == "":
		return "", nil, errors.New("the name is empty")
	case errors.Is(err, fs.ErrNotExist):
		return path, nil, nil
	case err != nil:
		return "", nil, err
	case old.IsDir():
		return "", nil, errors.New("it is a directory")
	case isStream(old):
		return path, old, nil
	case old.Mode().Perm()&0o222 == 0:
		return "", nil, errors.New("it is read-only")
	}
	target, err = filepath.EvalSymlinks(path)
	return target, old, err
}

// isStream reports whether a file is a device or a pipe, which must be written in place.
func isStream(info fs.FileInfo) bool { return info != nil && !info.Mode().IsRegular() }

// createBeside is os.CreateTemp with the permissions of an ordinary new file.
func createBeside(target string) (*os.File, error) {
	name := filepath.Join(filepath.Dir(target), ".refract-"+rand.Text()+".tmp")
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func pour(path string, to io.Writer, fill func(*bufio.Writer) error) error {
	w := bufio.NewWriterSize(to, 1<<16)
	err := fill(w)
	if _, failed := w.Write(nil); failed != nil { // the buffer repeats its first error
		return describe(path, failed)
	}
	if err != nil {
		return err
	}
	return describe(path, w.Flush())
}

func commit(f *os.File, target string, old fs.FileInfo) error {
	if old != nil {
		if err := f.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), target)
}

// describe names the destination in err, instead of the temporary file.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
