package generate

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/internal/textfile"
)

// IndexName is the name of the file that lists the traces of a directory.
const IndexName = "index.json"

const indexVersion = 1

// Case describes a generated trace.
type Case struct {
	File       string `json:"file"`
	Kind       string `json:"kind"`
	Actions    int    `json:"actions"`     // the entries of all logs together
	Accepted   bool   `json:"accepted"`    // some run explains it
	ValidAlone bool   `json:"valid_alone"` // each log, taken alone, is known to fit some run
}

type index struct {
	Version int    `json:"version"`
	Traces  []Case `json:"traces"`
}

// Write puts the traces of a plan into a directory, with their index.
func Write(ctx context.Context, directory string, model Model, plan Plan) ([]Case, error) {
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return nil, err
	}
	var cases []Case
	err := Each(ctx, model, plan, func(trace Trace) error {
		cases = append(cases, trace.Case)
		return outfile.WriteBytes(filepath.Join(directory, trace.File), nil, []byte(model.Alphabet().Format(trace.Logs)))
	})
	if err != nil {
		return nil, err
	}
	return cases, outfile.Write(filepath.Join(directory, IndexName), nil, func(w *bufio.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(index{indexVersion, cases})
	})
}

// ReadIndex returns the traces that Write put into a directory.
func ReadIndex(directory string) ([]Case, error) {
	path := filepath.Join(directory, IndexName)
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	var content index
	if err := json.Unmarshal(data, &content); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if content.Version != indexVersion {
		return nil, fmt.Errorf("%s has version %d, not %d", path, content.Version, indexVersion)
	}
	return content.Traces, nil
}
