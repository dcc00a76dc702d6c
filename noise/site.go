package noise

import (
	"fmt"
	"hash/fnv"
	"regexp"
	"strconv"
	"strings"

	"github.com/refract-mc/refract/internal/textfile"
)

// Site is one operation in a program's text.
type Site struct {
	ID     uint64 // an address, or any other number that is the same in every run
	Where  string // the function, or the operation itself
	File   string
	Line   int
	Column int // 0 if it is not known
}

// NewID returns an ID for the site that the parts describe.
func NewID(parts ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	return h.Sum64()
}

// String returns the site as a line of a site list: "0x…: where at file:line".
func (s Site) String() string {
	text := fmt.Sprintf("0x%016x: %s", s.ID, s.Where)
	if s.Column > 0 {
		text += fmt.Sprintf(" (column %d)", s.Column)
	}
	if s.File != "" {
		text += fmt.Sprintf(" at %s:%d", s.File, s.Line)
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }), " ")
}

// FormatSites returns the text of a site list.
func FormatSites(sites []Site) []byte {
	var text []byte
	for _, s := range sites {
		text = fmt.Appendln(text, s)
	}
	return text
}

// ReadSites reads a site list, leaving out repeated sites. Only the number that starts a line is required.
func ReadSites(path string) ([]Site, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	place := regexp.MustCompile(`^(.*?)(?: \(column (\d+)\))? at (.+):(\d+)(?: \(discriminator \d+\))?$`)
	var sites []Site
	seen := map[uint64]bool{}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		number, rest, _ := strings.Cut(line, ":")
		s := Site{Where: strings.TrimSpace(rest)}
		if s.ID, err = strconv.ParseUint(strings.TrimPrefix(number, "0x"), 16, 64); err != nil {
			return nil, fmt.Errorf("%s:%d:1: expected a site, such as 0x2a: f at file:12", path, i+1)
		}
		if m := place.FindStringSubmatch(s.Where); m != nil {
			s.Where, s.File = m[1], m[3]
			s.Column, _ = strconv.Atoi(m[2])
			s.Line, _ = strconv.Atoi(m[4])
		}
		if !seen[s.ID] {
			sites, seen[s.ID] = append(sites, s), true
		}
	}
	return sites, nil
}
