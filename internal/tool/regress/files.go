package regress

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/refract-mc/refract/internal/report"
	"github.com/refract-mc/refract/internal/textfile"
)

// compareFiles judges each file that was exported to a directory by its namesake in another.
func compareFiles(exported, expected string) []Outcome {
	entries, err := os.ReadDir(exported)
	if err != nil {
		return []Outcome{{Name: "exports", Verdict: report.Fail, Reason: err.Error()}}
	}
	var outcomes []Outcome
	for _, entry := range entries {
		o := Outcome{Name: entry.Name(), Verdict: report.Pass}
		if err := compareFile(filepath.Join(exported, o.Name), filepath.Join(expected, o.Name)); err != nil {
			o.Verdict, o.Reason = report.Fail, err.Error()
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

func compareFile(gotPath, wantPath string) error {
	var texts [2][]string
	for i, path := range []string{gotPath, wantPath} {
		data, err := textfile.Read(path)
		if err != nil {
			return err
		}
		texts[i] = strings.Split(strings.TrimSpace(string(data)), "\n")
	}
	got, want := texts[0], texts[1]
	for i := range min(len(got), len(want)) {
		if g, w := strings.TrimSpace(got[i]), strings.TrimSpace(want[i]); g != w && !sameLine(g, w) {
			return fmt.Errorf("line %d: expected %q, got %q", i+1, w, g)
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("expected %d lines, got %d", len(want), len(got))
	}
	return nil
}

var numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(\.\d+)?([eE][-+]?\d+)?`) })

// sameLine compares decimals by value, and all else, such as the numbers of states, literally.
func sameLine(got, want string) bool {
	numbers := numberPattern()
	return slices.Equal(numbers.Split(got, -1), numbers.Split(want, -1)) &&
		slices.EqualFunc(numbers.FindAllString(got, -1), numbers.FindAllString(want, -1), func(a, b string) bool {
			x, _ := strconv.ParseFloat(a, 64)
			y, _ := strconv.ParseFloat(b, 64)
			return a == b || strings.ContainsAny(a+b, ".eE") && math.Abs(x-y) <= tolerance*y
		})
}
