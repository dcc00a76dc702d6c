//go:build !amd64 || purego

package kernel

func scale(dst []float64, a float64, x []float64) {
	scaleGo(dst, a, x)
}

func combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	combineGo(dst, a, x, b, y)
}

func mul(dst, x, y []float64) {
	mulGo(dst, x, y)
}

func mulAdd(dst, x, y, z []float64) {
	mulAddGo(dst, x, y, z)
}

func dot(x, y []float64) float64 {
	return dotGo(x, y)
}

func raise(dst, x []float64) {
	raiseGo(dst, x)
}

func lower(dst, x []float64) {
	lowerGo(dst, x)
}
