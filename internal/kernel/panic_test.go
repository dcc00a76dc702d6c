package kernel

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func recovered(f func()) (description string) {
	defer func() {
		if cause := recover(); cause != nil {
			description = fmt.Sprint(cause, " ", PanicSite(cause))
		}
	}()
	f()
	return ""
}

func outOfRange(i int) { _ = []int{}[i] }

func TestPanicOfAHelperReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	// No job is sure to get a helper, so the caller only gives one the chance.
	got := ""
	for got == "" {
		got = recovered(func() {
			Tasks(64, func(worker, _ int) {
				if runtime.Gosched(); worker != 0 {
					outOfRange(3)
				}
			})
		})
	}
	require.Regexp(t, `^runtime error: index out of range \[3\].* in kernel\.outOfRange, line \d+$`, got)
}

func TestTasksRepeatThePanicThatOneThreadWouldMeet(t *testing.T) {
	type abort struct{ task int }
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for first := range 100 {
		var before, running atomic.Int32
		require.PanicsWithValue(t, abort{first}, func() {
			Tasks(100, func(_, task int) {
				running.Add(1)
				defer running.Add(-1)
				if task >= first {
					panic(abort{task})
				}
				before.Add(1)
			})
		})
		require.EqualValues(t, first, before.Load())
		require.Zero(t, running.Load())
	}
}

func TestGroupRepeatsAPanicWithItsSite(t *testing.T) {
	var outer Group
	finished := false
	outer.Go(func() { finished = true })
	outer.Go(func() {
		var inner Group
		inner.Go(func() { outOfRange(1) })
		inner.Wait()
	})
	require.Regexp(t, `index out of range \[1\].* in kernel\.outOfRange, line \d+$`, recovered(outer.Wait))
	require.True(t, finished)
}
