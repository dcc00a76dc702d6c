//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// HasAVX2 reports whether assembly may use AVX2 and fused multiply-add.
var HasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func scale(dst []float64, a float64, x []float64) {
	if HasAVX2 {
		scaleAVX2(dst, a, x)
	} else {
		scaleGo(dst, a, x)
	}
}

//go:noescape
func scaleAVX2(dst []float64, a float64, x []float64)

func combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	if HasAVX2 {
		combineAVX2(dst, a, x, b, y)
	} else {
		combineGo(dst, a, x, b, y)
	}
}

//go:noescape
func combineAVX2(dst []float64, a float64, x []float64, b float64, y []float64)

func mul(dst, x, y []float64) {
	if HasAVX2 {
		mulAVX2(dst, x, y)
	} else {
		mulGo(dst, x, y)
	}
}

//go:noescape
func mulAVX2(dst, x, y []float64)

func mulAdd(dst, x, y, z []float64) {
	if HasAVX2 {
		mulAddAVX2(dst, x, y, z)
	} else {
		mulAddGo(dst, x, y, z)
	}
}

//go:noescape
func mulAddAVX2(dst, x, y, z []float64)

func dot(x, y []float64) float64 {
	if HasAVX2 {
		return dotAVX2(x, y)
	}
	return dotGo(x, y)
}

//go:noescape
func dotAVX2(x, y []float64) float64

func raise(dst, x []float64) {
	if HasAVX2 {
		raiseAVX2(dst, x)
	} else {
		raiseGo(dst, x)
	}
}

//go:noescape
func raiseAVX2(dst, x []float64)

func lower(dst, x []float64) {
	if HasAVX2 {
		lowerAVX2(dst, x)
	} else {
		lowerGo(dst, x)
	}
}

//go:noescape
func lowerAVX2(dst, x []float64)
