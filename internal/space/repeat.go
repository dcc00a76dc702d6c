package space

import "math"

// Repeat applies a step to a set so many times, or for ever if that leads to a fixed point.
// It skips whole periods once the set comes round again.
func Repeat[S any](sets Sets[S], set S, times float64, step func(S) S) S {
	scope := sets.Scope()
	defer scope.Close()
	landmark, since := set, 0.0
	for done := 1.0; done <= times; done++ {
		next := step(set)
		if sets.Equal(next, set) {
			break
		}
		if set = next; sets.Equal(set, landmark) {
			times = done + math.Mod(times-done, done-since)
		} else if done > 2*since {
			landmark, since = set, done
		}
		scope.Prune(set, landmark)
	}
	return scope.Keep(set)
}
