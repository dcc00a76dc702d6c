package pinpoint

import (
	"context"
	"errors"
	"fmt"

	"github.com/refract-mc/refract/noise"
)

// Subject is a computation whose operations can be given noise. Its reference run, without noise, is made.
type Subject interface {
	// Sites returns the operations, which a Set numbers.
	Sites() []noise.Site
	// Trial runs with noise at some sites, and reports whether the result deviates from the reference.
	Trial(ctx context.Context, s Set, run int) (deviates bool, err error)
	// Describe says how the first runs of a set compare with the reference.
	Describe(ctx context.Context, s Set, runs int) (string, error)
}

// Options steer a search.
type Options struct {
	Runs    int // of each set
	Workers int
}

// Finding is a minimal set of sites whose noise spoils the result.
type Finding struct {
	Name   string // ddmin0, ddmin1 and so on
	Sites  []noise.Site
	Effect string
}

// Summary is the end of a search.
type Summary struct {
	Findings []Finding
	Tested   int    // sets
	Rest     string // how the result fares with noise at all the other sites; "" if there are none
}

// Search finds the minimal sets of a subject. It stores each in dir and passes it to found, as soon as it is known.
func Search(ctx context.Context, subject Subject, o Options, dir Directory, found func(Finding)) (*Summary, error) {
	sites, tester := subject.Sites(), NewTester(subject.Trial, o.Runs, o.Workers)
	if fails, err := tester.Fails(ctx, nil); err != nil {
		return nil, err
	} else if fails {
		effect, err := subject.Describe(ctx, nil, o.Runs)
		return nil, errors.Join(fmt.Errorf("the result deviates with noise at no site at all, so no site can be blamed; "+
			"the runs are not repeatable, or noise gets in elsewhere (%s)", effect), err)
	}
	if err := dir.clearFindings(); err != nil {
		return nil, err
	}
	summary := &Summary{}
	rest, err := tester.MinimizeAll(ctx, All(len(sites)), func(s Set) (err error) {
		f := Finding{Name: fmt.Sprint(findingPrefix, len(summary.Findings)), Sites: Pick(sites, s)}
		if f.Effect, err = subject.Describe(ctx, s, o.Runs); err != nil {
			return err
		}
		summary.Findings = append(summary.Findings, f)
		found(f)
		return dir.writeLists(f.Name, sites, s)
	})
	if err == nil && len(summary.Findings) > 0 {
		err = dir.writeLists(restName, sites, rest)
	}
	if err == nil && len(rest) > 0 {
		summary.Rest, err = subject.Describe(ctx, rest, o.Runs)
	}
	summary.Tested = tester.Tested()
	return summary, err
}
