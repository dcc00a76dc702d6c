package slurm

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/refract-mc/refract/internal/outfile"
)

// storeVersion is that of the point files. A file of any other version counts as missing.
const storeVersion = 1

// Store is a directory of finished points of the type T, which must survive JSON.
type Store[T any] struct{ Dir string }

type pointFile[T any] struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
	Point   *T     `json:"point"`
}

// Key digests the inputs of a point.
func Key(inputs ...string) string {
	digest := sha256.New()
	for _, input := range inputs {
		fmt.Fprintf(digest, "%d:%s", len(input), input)
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Create makes the directory, and checks that points can be saved in it.
func (s Store[T]) Create() error {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return err
	}
	return outfile.Check(s.path("probe"))
}

// Save files a point.
func (s Store[T]) Save(key string, point *T) error {
	data, err := json.Marshal(pointFile[T]{storeVersion, key, point})
	if err != nil {
		return err
	}
	return outfile.WriteBytes(s.path(key), nil, data)
}

// Load returns a point, or nil if there is no sound file for it.
func (s Store[T]) Load(key string) *T {
	data, err := os.ReadFile(s.path(key))
	if err != nil {
		return nil
	}
	var file pointFile[T]
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // counts of states exceed a float64
	if decoder.Decode(&file) != nil || file.Version != storeVersion || file.Key != key {
		return nil
	}
	return file.Point
}

func (s Store[T]) path(key string) string { return filepath.Join(s.Dir, key+".json") }
