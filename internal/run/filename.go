package run

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/refract-mc/refract/internal/outfile"
)

// FileName is a path of the form BASE.EXTENSION[.gz|.gzip|.xz]. The case of the extensions does not matter.
type FileName struct{ base, extension, compression string }

// compressions maps each extension of a compressed file to the usual one for its method.
var compressions = map[string]string{".gz": ".gz", ".gzip": ".gz", ".xz": ".xz"}

// SplitName divides a path.
func SplitName(path string) (n FileName) {
	if last := filepath.Ext(path); compressions[strings.ToLower(last)] != "" {
		path, n.compression = strings.TrimSuffix(path, last), last
	}
	n.extension = filepath.Ext(path)
	n.base = strings.TrimSuffix(path, n.extension)
	return n
}

// Extension returns the extension before that of the compression, with its dot and in lower case.
func (n FileName) Extension() string { return strings.ToLower(n.extension) }

// method returns ".gz" or ".xz" if the name asks for compression.
func (n FileName) method() string { return compressions[strings.ToLower(n.compression)] }

// String returns the path.
func (n FileName) String() string { return n.with("") }

// Unnamed reports whether the path is only an extension, which the name of the model completes.
func (n FileName) Unnamed() bool {
	return n.extension != "" && (n.base == "" || os.IsPathSeparator(n.base[len(n.base)-1]))
}

// namedAfter completes a path that is Unnamed. Unless it has a directory of its own, the file goes beside the model, as in PRISM.
func (n FileName) namedAfter(modelPath string) FileName {
	if n.base != "" {
		modelPath = filepath.Base(modelPath)
	}
	n.base += SplitName(modelPath).base
	return n
}

// with returns the path with some text after its base.
func (n FileName) with(suffix string) string {
	if n.base == outfile.Stdout {
		return outfile.Stdout
	}
	return n.base + suffix + n.extension + n.compression
}

// oneOfSeveral is with for outputs that need a file each. A stream takes them all, in turn.
func (n FileName) oneOfSeveral(suffix string) string {
	if whole := n.String(); outfile.IsStream(whole) {
		return whole
	}
	return n.with(suffix)
}

// Parts returns a name for each of the extensions in a list such as ".tra,sta", with "all" and "rew" spelled out.
func (n FileName) Parts() (names []FileName) {
	for word := range strings.SplitSeq(strings.TrimPrefix(n.extension, "."), ",") {
		extensions := map[string][]string{"all": {".tra", ".srew", ".trew", ".sta", ".lab"}, "rew": {".srew", ".trew"}, "": {""}}[strings.ToLower(word)]
		if extensions == nil {
			extensions = []string{"." + word}
		}
		for _, extension := range extensions {
			names = append(names, FileName{n.base, extension, n.compression})
		}
	}
	return names
}
