package noise

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"

	"github.com/refract-mc/refract/internal/textfile"
)

// The environment variables of Verificarlo's protocol.
const (
	BackendsVariable     = "VFC_BACKENDS"           // the back end and its options
	BackendsFileVariable = "VFC_BACKENDS_FROM_FILE" // a file whose first line stands in for VFC_BACKENDS
	ListVariable         = "VFC_DDEBUG_GEN"         // a file in which to list the sites
	IncludeVariable      = "VFC_DDEBUG_INCLUDE"     // a list of the only sites to perturb
	ExcludeVariable      = "VFC_DDEBUG_EXCLUDE"     // a list of sites to neither perturb nor list
)

// Backends returns the value of VFC_BACKENDS, or of the file that stands in for it.
func Backends() (string, error) {
	value, path := os.Getenv(BackendsVariable), os.Getenv(BackendsFileVariable)
	if value != "" || path == "" {
		return value, nil
	}
	text, err := textfile.Read(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", BackendsFileVariable, err)
	}
	value, _, _ = strings.Cut(string(text), "\n")
	return strings.TrimSpace(value), nil
}

// Environment is the noise that the environment variables ask of this process.
// It is safe for concurrent use.
type Environment struct {
	Backend Backend
	Seed    uint64 // random unless VFC_BACKENDS gives one

	include, exclude map[uint64]bool // nil if there is no such list
	listPath         string

	mu     sync.Mutex
	listed map[uint64]bool
	unsent []Site
}

// ReadEnvironment reads the protocol's variables. It returns nil if they name neither a back end nor a list to write.
func ReadEnvironment() (*Environment, error) {
	backends, err := Backends()
	e := &Environment{listPath: os.Getenv(ListVariable)}
	if err != nil || backends == "" && e.listPath == "" {
		return nil, err
	}
	var seed *uint64
	if e.Backend, seed, err = ParseBackends(backends); err != nil {
		return nil, err
	}
	if e.Seed = rand.Uint64(); seed != nil {
		e.Seed = *seed
	}
	if e.include, err = readList(IncludeVariable); err != nil {
		return nil, err
	}
	if e.exclude, err = readList(ExcludeVariable); err != nil {
		return nil, err
	}
	if e.include != nil && e.listPath != "" {
		return nil, fmt.Errorf("%s and %s cannot both be set", IncludeVariable, ListVariable)
	}
	// A script may start several programs, so the list is added to and not replaced.
	if e.listed, err = readList(ListVariable); errors.Is(err, os.ErrNotExist) {
		e.listed, err = map[uint64]bool{}, nil
	}
	return e, err
}

func readList(variable string) (map[uint64]bool, error) {
	path := os.Getenv(variable)
	if path == "" {
		return nil, nil
	}
	sites, err := ReadSites(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	ids := make(map[uint64]bool, len(sites))
	for _, s := range sites {
		ids[s.ID] = true
	}
	return ids, nil
}

// Visit notes that the program has a site, and reports whether it is to be perturbed.
func (e *Environment) Visit(s Site) bool {
	if e.exclude[s.ID] {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.listPath != "" && !e.listed[s.ID] {
		e.unsent, e.listed[s.ID] = append(e.unsent, s), true
	}
	return e.Backend.Kind != "" && (e.include == nil || e.include[s.ID])
}

// Close lists the visited sites, if the environment asks for that.
func (e *Environment) Close() error {
	if e.listPath == "" {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	f, err := os.OpenFile(e.listPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return fmt.Errorf("%s: %w", ListVariable, err)
	}
	_, err = f.Write(FormatSites(e.unsent))
	e.unsent = nil
	return errors.Join(err, f.Close())
}
