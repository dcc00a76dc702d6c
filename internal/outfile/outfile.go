// Package outfile writes the files that a user asks for.
//
// A file is written beside its destination and renamed when it is complete, so a failure or an
// interruption leaves an earlier file whole. Check finds a bad destination before the work that
// would fill it is done. The name "stdout" means standard output, as it does in PRISM.
//
// Only a regular file is ever replaced, and symbolic links to it stay. A stream is written in place,
// after what it holds: a device, a pipe, an open descriptor such as /dev/stdout or /dev/fd/3, or the
// file to which the standard output or error is redirected.
package outfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// Stdout is the path that stands for standard output.
const Stdout = "stdout"

// Check reports an error if path cannot be written, or is the same file as one of the inputs.
func Check(path string, inputs ...string) error { return CheckAll([]string{path}, inputs...) }

// CheckAll is Check for several paths. It also refuses two that lead to one file.
func CheckAll(paths []string, inputs ...string) error {
	var earlier []destination
	for _, path := range paths {
		if path == Stdout {
			continue
		}
		d, err := locate(path)
		if err == nil {
			err = d.check(inputs, earlier)
		}
		if err != nil {
			return describe(path, err)
		}
		earlier = append(earlier, d)
	}
	return nil
}

func (d destination) check(inputs []string, others []destination) error {
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && in.Mode().IsRegular() && os.SameFile(in, d.info) {
			return errors.New("it is an input of this run")
		}
	}
	if slices.ContainsFunc(others, d.collides) {
		return errors.New("two switches name it, and one would replace the other's output")
	}
	if d.kind != file {
		return nil
	}
	probe, err := newDraft(d)
	if err == nil {
		probe.discard()
	}
	return err
}

// IsStream reports whether a second output to path would follow the first, and not replace it.
func IsStream(path string) bool {
	if path == Stdout {
		return true
	}
	d, err := locate(path)
	return err == nil && d.kind != file
}

// Write replaces path by what fill writes, unless fill or a write fails. The writer is buffered and
// remembers a failed write, so fill need not check each one.
//
// The path Stdout selects stdout. If that has a method Flush(), it is called before a stream is
// written, since the two may end in the same place.
func Write(path string, stdout io.Writer, fill func(w *bufio.Writer) error) error {
	if path == Stdout {
		return pour(path, stdout, fill)
	}
	d, err := locate(path)
	if err != nil {
		return describe(path, err)
	}
	if d.kind != file {
		if log, ok := stdout.(interface{ Flush() }); ok {
			log.Flush()
		}
		f, err := d.open()
		if err != nil {
			return describe(path, err)
		}
		return errors.Join(pour(path, f, fill), describe(path, f.Close()))
	}
	f, err := newDraft(d)
	if err != nil {
		return describe(path, err)
	}
	defer f.discard()
	if err := pour(path, f, fill); err != nil {
		return err
	}
	return describe(path, f.commit())
}

// OpenLog opens an output that is read while it grows, and so is written in place. A file is
// emptied first, unless keep is set; a stream never is.
func OpenLog(path string, keep bool) (*os.File, error) {
	d, err := locate(path)
	if err != nil {
		return nil, describe(path, err)
	}
	var f *os.File
	switch {
	case d.kind != file:
		f, err = d.open()
	case keep:
		f, err = os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	default:
		f, err = os.Create(d.path)
	}
	return f, describe(path, err)
}

// WriteBytes replaces the file at path by data.
func WriteBytes(path string, stdout io.Writer, data []byte) error {
	return Write(path, stdout, func(w *bufio.Writer) error {
		_, err := w.Write(data)
		return err
	})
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
