package slurm

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Options are the user's arguments for sbatch.
type Options struct {
	words    []string
	throttle string // "%N" if at most N tasks may run at once
}

var (
	// arrayOption matches -a and --array, which sbatch lets one shorten, with any value joined to it.
	arrayOption = regexp.MustCompile(`^(?:-a(.+)?|--ar(?:r|ra|ray)?(?:=(.*))?)$`)
	throttle    = regexp.MustCompile(`%\d+$`)
	// needless are the options that would keep the job's number from us. We wait, and show none of sbatch's output.
	needless = []string{"-W", "--wait", "-Q", "--quiet"}
)

// ParseOptions reads arguments for sbatch. The indices of an array are ours to choose, so of
// --array, and of SBATCH_ARRAY_INX in its absence, only the throttle is kept.
func ParseOptions(words []string) (Options, error) {
	o := Options{throttle: throttle.FindString(os.Getenv("SBATCH_ARRAY_INX"))}
	for i := 0; i < len(words); i++ {
		name, _, _ := strings.Cut(words[i], "=")
		switch array := arrayOption.FindStringSubmatch(words[i]); {
		case array != nil:
			value := array[1] + array[2]
			if value == "" && i+1 < len(words) {
				i++
				value = words[i]
			}
			if o.throttle = throttle.FindString(value); o.throttle == "" {
				return o, fmt.Errorf("--array=%s: refract numbers the tasks itself; give only a limit on those that run at once, as in --array=%%10", value)
			}
		case name == "--wrap" || name == "--test-only":
			return o, fmt.Errorf("with %s no point would be computed", name)
		case !slices.Contains(needless, words[i]):
			o.words = append(o.words, words[i])
		}
	}
	return o, nil
}
