// Package plan decides how a result is computed: which builder, which reductions, which engine.
//
// No choice here can change a result, only its cost. So the package holds the constants that weigh
// one method against another, each with what it rests on, and nothing that a proof relies on. The sizes
// of one method's own tiles, caches and tasks stay beside its loops.
//
// Two rules keep the estimates from mattering much. What can be raced is not predicted: the builders
// run side by side, and the cheaper one wins (build.go). And the next method is tried once the present
// one has spent what the next would cost (stages.go). Costs count work, never seconds, so runs repeat.
package plan
