package dddemo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/dd"
	"github.com/refract-mc/refract/dd/ddtest"
)

func TestEachFaultIsCaughtAlikeInEveryRun(t *testing.T) {
	reports := map[string]string{
		"clean":          `^<nil>$`,
		"leak":           `made at dddemo/demo.go:\d+ \(dddemo.leak\): ID 2\n    last Ref at`,
		"copy-leak":      `\(dddemo.copyLeak\): ID 5$`,
		"over-deref":     `^Deref: one release too many of ID 3, made at .*either\)\n  called at .*overDeref`,
		"shared-deref":   `^Warning: Deref: one release too many of ID 3, .* while ID 6 still holds the node\n  called at .*sharedDeref\)\n<nil>$`,
		"use-after-free": `^Not: operand 1 is used after its release: ID 3`,
		"view-misuse":    `^Not: operand 1 is a then or else view of ID 3`,
		"not-boolean":    `^And: operand 2 is not a 0/1 diagram: it is 0.5 where x=1, y=1\n  called at .*notBoolean`,
		"outside-reach":  `^Prob0: the target is not within the reachable states: it is 1 where x=1, y=1\n`,
		"out-of-memory":  `^out of memory: .* 1.0 MiB$`,
	}
	require.Len(t, All(), len(reports))
	for _, demo := range All() {
		var runs [2]string
		for i := range runs {
			var log strings.Builder
			m := dd.New(dd.Options{Debug: true, Sanity: true, MaxBytes: demo.MaxBytes, Log: &log})
			m.SetNames(Name)
			err := m.Try(context.Background(), 0, func() { demo.Run(m, io.Discard) })
			if _, misuse := errors.AsType[*dd.MisuseError](err); !misuse {
				err = errors.Join(err, m.CheckLeaks())
			}
			runs[i] = log.String() + fmt.Sprint(err)
		}
		require.Regexp(t, reports[demo.Name], runs[0], demo.Name)
		require.Equal(t, runs[0], runs[1])
	}
}

func TestIdentityImagePeaks(t *testing.T) {
	m := ddtest.New(t)
	for _, bits := range []int{1, 4, 10} {
		require.Equal(t, 3<<bits-3, IdentityImage(m, bits, m.MonolithicImage))
	}
	for _, bits := range []int{10, 10_000} {
		before := m.Work()
		require.Equal(t, 3, IdentityImage(m, bits, m.EarlyImage))
		require.Less(t, m.Work()-before, int64(10*bits))
	}
}
