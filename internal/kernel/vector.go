package kernel

// The functions here run on one thread; call them from the body of For or Sum.
// The first slice sets the length, and no other may be shorter. A result may be
// one of the operands, but must not overlap one in any other way.

// Axpy adds a*x to y.
func Axpy(y []float64, a float64, x []float64) { combine(y, 1, y, a, x[:len(y)]) }

// Scale sets dst to a*x.
func Scale(dst []float64, a float64, x []float64) { scale(dst, a, x[:len(dst)]) }

// Combine sets dst to a*x + b*y.
func Combine(dst []float64, a float64, x []float64, b float64, y []float64) {
	combine(dst, a, x[:len(dst)], b, y[:len(dst)])
}

// Mul sets dst[i] to x[i]*y[i].
func Mul(dst, x, y []float64) { mul(dst, x[:len(dst)], y[:len(dst)]) }

// MulAdd sets dst[i] to x[i]*y[i] + z[i].
func MulAdd(dst, x, y, z []float64) { mulAdd(dst, x[:len(dst)], y[:len(dst)], z[:len(dst)]) }

// Dot returns the sum of x[i]*y[i].
func Dot(x, y []float64) float64 { return dot(x, y[:len(x)]) }

// Raise sets dst[i] to x[i] where that is greater. A NaN in x changes nothing.
func Raise(dst, x []float64) { raise(dst, x[:len(dst)]) }

// Lower sets dst[i] to x[i] where that is less. A NaN in x changes nothing.
func Lower(dst, x []float64) { lower(dst, x[:len(dst)]) }

// Fill sets every element of dst to a.
func Fill(dst []float64, a float64) {
	for i := range dst {
		dst[i] = a
	}
}

// The portable twins of the vector instructions.

func scaleGo(dst []float64, a float64, x []float64) {
	for i := range dst {
		dst[i] = a * x[i]
	}
}

func combineGo(dst []float64, a float64, x []float64, b float64, y []float64) {
	for i := range dst {
		dst[i] = a*x[i] + b*y[i]
	}
}

func mulGo(dst, x, y []float64) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func mulAddGo(dst, x, y, z []float64) {
	for i := range dst {
		dst[i] = x[i]*y[i] + z[i]
	}
}

func dotGo(x, y []float64) float64 {
	sum := 0.0
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func raiseGo(dst, x []float64) {
	for i := range dst {
		if x[i] > dst[i] {
			dst[i] = x[i]
		}
	}
}

func lowerGo(dst, x []float64) {
	for i := range dst {
		if x[i] < dst[i] {
			dst[i] = x[i]
		}
	}
}
