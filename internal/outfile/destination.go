package outfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// destination is what a path leads to.
type destination struct {
	kind       kind
	path       string      // for a file, with all links followed
	info       fs.FileInfo // nil for a file that does not exist yet
	descriptor int         // for an inherited one
}

type kind int

const (
	file      kind = iota // replaced as a whole
	stream                // a device, a pipe, or a descriptor of another process: opened by its name
	inherited             // a descriptor of this process
)

// maxLinks is above any system's limit, so only links that change meanwhile can reach it.
const maxLinks = 255

// locate follows links one at a time, since the last may dangle, and since one such as
// /proc/self/fd/1 stands for an open descriptor and not for the file behind it.
func locate(path string) (destination, error) {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return destination{}, errors.New("the name is empty")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return destination{}, err
	case info != nil && info.IsDir():
		return destination{}, errors.New("it is a directory")
	}
	special := info != nil && !info.Mode().IsRegular()
	for range maxLinks {
		// Nothing is cleaned before its links are followed: "link/.." need not be ".".
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil && special { // a device of Windows is in no directory
			return destination{kind: stream, path: path, info: info}, nil
		} else if err != nil {
			return destination{}, err
		}
		path = filepath.Join(dir, name)
		if descriptor, own := descriptorAt(path); own {
			return destination{kind: inherited, info: info, descriptor: descriptor}, checkDescriptor(descriptor)
		} else if descriptor >= 0 {
			return destination{kind: stream, path: path, info: info}, nil
		}
		link, err := os.Readlink(path)
		if err != nil {
			return classify(path, info)
		}
		path = link
		if !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return destination{}, errors.New("too many levels of symbolic links")
}

// classify is for a path without links.
func classify(path string, info fs.FileInfo) (destination, error) {
	if info == nil {
		return destination{path: path}, nil
	}
	if !info.Mode().IsRegular() {
		return destination{kind: stream, path: path, info: info}, nil
	}
	if descriptor, ok := redirectedTo(info); ok {
		return destination{kind: inherited, info: info, descriptor: descriptor}, nil
	}
	if info.Mode().Perm()&0o222 == 0 {
		return destination{}, errors.New("it is read-only")
	}
	return destination{path: path, info: info}, nil
}

// descriptorPath matches the names of descriptors: /dev/fd on macOS and the BSDs, /proc on Linux.
var descriptorPath = regexp.MustCompile(`^(?:/dev|(/proc/\d+)(?:/task/\d+)?)/fd/(\d{1,9})$`)

// descriptorAt returns the descriptor that path names, or -1, and whether it is one of this process.
func descriptorAt(path string) (descriptor int, own bool) {
	absolute, _ := filepath.Abs(path) // without a working directory nothing matches
	match := descriptorPath.FindStringSubmatch(absolute)
	if match == nil {
		return -1, false
	}
	descriptor, _ = strconv.Atoi(match[2])
	self, _ := filepath.EvalSymlinks("/proc/self") // in a container this need not be Getpid
	return descriptor, match[1] == "" || match[1] == self
}

// open opens a stream or an inherited descriptor, and keeps what it holds already.
func (d destination) open() (*os.File, error) {
	if d.kind == inherited {
		return duplicate(d.descriptor)
	}
	if d.info != nil && d.info.Mode().IsRegular() {
		return os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	return os.OpenFile(d.path, os.O_WRONLY, 0)
}

// collides reports whether writing to both would lose one's output.
func (d destination) collides(other destination) bool {
	if d.info == nil || other.info == nil {
		dir, _ := os.Stat(filepath.Dir(d.path)) // SameFile is false for nil
		otherDir, _ := os.Stat(filepath.Dir(other.path))
		return filepath.Base(d.path) == filepath.Base(other.path) && os.SameFile(dir, otherDir)
	}
	// The reader of a named pipe leaves when the first writer closes it.
	once := func(d destination) bool {
		return d.kind == file || d.kind == stream && d.info.Mode()&fs.ModeNamedPipe != 0
	}
	return os.SameFile(d.info, other.info) && (once(d) || once(other))
}
