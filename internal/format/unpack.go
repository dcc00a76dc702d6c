package format

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ulikunitz/xz"
)

const (
	// unpackedPerByte times the memory limit bounds what a compressed file unpacks to. No model that fits has so much text.
	unpackedPerByte = 4
	maxDictionary   = 128 << 20 // of xz; twice what its highest level takes
	tarBlock        = 512
)

// meter counts the bytes that are read, and fails past a limit or once its context is done.
type meter struct {
	io.Reader
	ctx          context.Context
	count, limit int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := context.Cause(m.ctx); err != nil {
		return 0, err
	}
	n, err := m.Reader.Read(p)
	if m.count += int64(n); m.count > m.limit {
		return 0, fmt.Errorf("it unpacks to more than %d times the memory limit", unpackedPerByte)
	}
	return n, err
}

// unpack returns the contents of a file, whose name or first bytes may say that it is compressed. A maxBytes of zero is no limit.
func unpack(ctx context.Context, file io.Reader, path string, maxBytes int64) (_ *meter, err error) {
	raw := bufio.NewReader(file)
	magic, _ := raw.Peek(6) // a failure to read comes up again
	contents := &meter{Reader: raw, ctx: ctx, limit: math.MaxInt64}
	switch {
	case strings.HasSuffix(path, ".gz") && !isXZ(magic), bytes.HasPrefix(magic, []byte("\x1f\x8b\x08")):
		contents.Reader, err = gzip.NewReader(raw)
	case strings.HasSuffix(path, ".xz"), isXZ(magic):
		contents.Reader, err = xz.ReaderConfig{DictCap: maxDictionary}.NewReader(raw)
	default:
		return contents, nil
	}
	if maxBytes > 0 {
		contents.limit = unpackedPerByte * min(maxBytes, math.MaxInt64/unpackedPerByte)
	}
	return contents, err
}

func isXZ(magic []byte) bool { return string(magic) == "\xfd7zXZ\x00" }

// isArchive reports whether the scanner, which has read nothing yet, has a tar archive before it.
func (s *scanner) isArchive() bool {
	header, err := s.input.Peek(tarBlock)
	if err != nil && !errors.Is(err, io.EOF) {
		s.check(err)
	}
	return len(header) == tarBlock && bytes.HasPrefix(header[257:], []byte("ustar"))
}

// members yields the regular files of a tar archive, and then checks that it is whole.
func (s *scanner) members(yield func(*tar.Header, io.Reader) bool) {
	input := &meter{Reader: s.input, ctx: s.ctx, limit: math.MaxInt64}
	for archive := tar.NewReader(input); ; {
		before := input.count
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// Package tar takes a cut between two members for the end, but a missing member means zeros in UMB.
			if input.count-before < tarBlock {
				s.check(io.ErrUnexpectedEOF)
			}
			_, err = io.Copy(io.Discard, input) // the checksum of the compression comes last
			s.check(err)
			return
		}
		s.check(err)
		switch header.Typeflag {
		case tar.TypeReg:
			// A yield reads its member to the end, or else the count above would include the rest.
			if !yield(header, archive) {
				return
			}
		case tar.TypeDir, tar.TypeXGlobalHeader:
		default:
			place{file: s.file}.failf("%.80q in the archive is not a plain file", header.Name)
		}
	}
}

// check aborts on a failure to read, or on the error of the context.
func (s *scanner) check(err error) {
	if err != nil && s.ctx.Err() != nil {
		panic(abort{context.Cause(s.ctx)})
	} else if err != nil {
		panic(abort{unreadable(s.file, err)})
	}
}
