//go:build !amd64 || purego

package sparse

func (*product) applyQuickly(_, _ []float64, _, _ uint32) bool { return false }
