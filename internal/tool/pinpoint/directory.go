package pinpoint

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"

	"github.com/refract-mc/refract/internal/outfile"
	"github.com/refract-mc/refract/noise"
)

// The names within a Directory are those of Verificarlo, whose tools can therefore read it.
const (
	findingPrefix = "ddmin"
	restName      = "rddmin-cmp"
	referenceName = "ref"
	trialPrefix   = "set-"
	listName      = "dd.line"
)

// Directory is where a search keeps its findings and the output of its runs.
type Directory string

func (d Directory) path(names ...string) string {
	return filepath.Join(string(d), filepath.Join(names...))
}

// writeLists writes the sites of s to name/dd.line.include, and the others to name/dd.line.exclude.
func (d Directory) writeLists(name string, sites []noise.Site, s Set) error {
	if err := os.MkdirAll(d.path(name), 0o777); err != nil {
		return err
	}
	return errors.Join(
		outfile.WriteBytes(d.path(name, listName+".include"), nil, noise.FormatSites(Pick(sites, s))),
		outfile.WriteBytes(d.path(name, listName+".exclude"), nil, noise.FormatSites(Pick(sites, All(len(sites)).Without(s)))),
	)
}

// clearFindings removes an earlier search's findings, which would pass for this one's.
func (d Directory) clearFindings() error { return d.clear(findingPrefix + `\d+|` + restName) }

func (d Directory) clearRuns() error {
	return d.clear(referenceName + `(-again)?|` + trialPrefix + `[0-9a-f]{16}`)
}

// clear removes the entries whose whole name matches a pattern, and nothing else that the user keeps there.
func (d Directory) clear(pattern string) error {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	ours := regexp.MustCompile("^(?:" + pattern + ")$")
	for _, entry := range entries {
		if ours.MatchString(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(d.path(entry.Name())))
		}
	}
	return err
}
