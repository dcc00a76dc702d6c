// Package textfile reads text as editors and shells save it: in UTF-8, or in the encoding that a byte order mark names.
package textfile

import (
	"bufio"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const readSize = 1 << 16

// Decode returns a text in UTF-8, without its byte order mark. Text that has no mark passes unchanged.
func Decode(text io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(text, readSize), unicode.BOMOverride(transform.Nop))
}

// Read returns the decoded text of a file.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	return io.ReadAll(Decode(file))
}

// EncodeLike gives a text the encoding and the byte order mark of the file that it is to replace.
func EncodeLike(path, text string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // nothing was written
	start, err := bufio.NewReader(file).Peek(3)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(start) == "\ufeff" {
		return []byte("\ufeff" + text), nil
	}
	marked := map[string]encoding.Encoding{
		"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	if e, found := marked[string(start[:min(2, len(start))])]; found {
		return e.NewEncoder().Bytes([]byte(text))
	}
	return []byte(text), nil
}
