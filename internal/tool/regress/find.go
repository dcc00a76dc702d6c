package regress

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refract-mc/refract/internal/syntax"
)

var (
	modelExtensions    = []string{".pm", ".sm", ".nm", ".prism"}
	propertyExtensions = []string{".props", ".pctl", ".csl"}
)

// Case is one run of the checker, in the directory of its files.
type Case struct {
	Dir        string
	Model      string // "" if the switches import one
	Properties string // may be ""
	Switches   []string
}

func (c Case) words() []string {
	return slices.DeleteFunc(append([]string{c.Model, c.Properties}, c.Switches...), func(word string) bool { return word == "" })
}

// Inputs returns the paths of the model and of the properties.
func (c Case) Inputs() []string {
	return []string{filepath.Join(c.Dir, c.Model), filepath.Join(c.Dir, c.Properties)}
}

func (c Case) String() string {
	return filepath.ToSlash(c.Dir) + ": " + strings.Join(c.words(), " ")
}

// Find lists the cases of models, of property files, and of all that lies below directories.
func Find(paths []string) ([]Case, error) {
	var cases []Case
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if name := filepath.Base(root); !info.IsDir() {
			found, err := findIn(filepath.Dir(root))
			if err != nil {
				return nil, err
			}
			cases = append(cases, slices.DeleteFunc(found, func(c Case) bool { return c.Model != name && c.Properties != name })...)
			continue
		}
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			if path != "." && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
			found, err := findIn(filepath.Join(root, path))
			cases = append(cases, found...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// folder is a directory that is being searched. It keeps the first error.
type folder struct {
	dir   string
	names []string // of the files, sorted
	err   error
}

// findIn pairs the files of one directory. The properties of a model are in the files whose names
// start with the model's, or else in those with the same stem. A file MODEL*.auto has no
// properties: each line is the switches of one run. Lines of FILE.args multiply the runs of FILE.
func findIn(dir string) ([]Case, error) {
	entries, err := os.ReadDir(dir)
	f := folder{dir: dir, err: err}
	for _, entry := range entries {
		if !entry.IsDir() {
			f.names = append(f.names, entry.Name())
		}
	}
	var cases []Case
	add := func(model, properties string, lists ...string) {
		runs := [][]string{nil}
		for _, list := range lists {
			runs = product(runs, f.switchLists(list))
		}
		for _, switches := range runs {
			cases = append(cases, Case{dir, model, properties, switches})
		}
	}
	orphans := f.matching("", ".auto")
	for _, model := range f.matching("", modelExtensions...) {
		files := f.matching(model, propertyExtensions...)
		if stem := strings.TrimSuffix(model, filepath.Ext(model)); len(files) == 0 {
			files = slices.DeleteFunc(f.matching(stem, propertyExtensions...), func(name string) bool { return name != stem+filepath.Ext(name) })
		}
		for _, properties := range files {
			add(model, properties, model+".args", properties+".args")
		}
		for _, auto := range f.matching(model, ".auto") {
			add(model, "", model+".args", auto, auto+".args")
			orphans = slices.DeleteFunc(orphans, func(name string) bool { return name == auto })
		}
	}
	for _, auto := range orphans {
		add("", "", auto, auto+".args")
	}
	return cases, f.err
}

func (f *folder) matching(prefix string, extensions ...string) (names []string) {
	first, _ := slices.BinarySearch(f.names, prefix)
	for _, name := range f.names[first:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if slices.Contains(extensions, filepath.Ext(name)) {
			names = append(names, name)
		}
	}
	return names
}

// switchLists reads the switches on each line of a file. Without any there is one empty list.
func (f *folder) switchLists(name string) (lists [][]string) {
	source, err := syntax.ReadFile(filepath.Join(f.dir, name))
	if err == nil {
		for line := range strings.Lines(source.Text) {
			if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
				lists = append(lists, words)
			}
		}
	} else if f.err == nil && !errors.Is(err, fs.ErrNotExist) {
		f.err = err
	}
	if len(lists) == 0 {
		return [][]string{nil}
	}
	return lists
}

func product(left, right [][]string) (joined [][]string) {
	for _, l := range left {
		for _, r := range right {
			joined = append(joined, slices.Concat(l, r))
		}
	}
	return joined
}
