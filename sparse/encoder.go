package sparse

import (
	"math"

	"github.com/refract-mc/refract/internal/pages"
)

// Encoder collects the weights of a matrix's entries, as codes into a dictionary for as long as they are few enough.
// The zero Encoder is ready to use.
type Encoder struct {
	codes   []uint16
	weights []float64 // the dictionary or, once plain, each entry's weight
	slots   []uint32  // a hash table of codes plus 1
	plain   bool
}

// Append adds the weights of the next entries.
func (e *Encoder) Append(weights []float64) {
	if e.plain {
		e.weights = pages.Append(e.weights, weights...)
		return
	}
	first := len(e.codes)
	e.codes = pages.Extend(e.codes, len(weights))
	for i, weight := range weights {
		if 2*len(e.weights) >= len(e.slots) {
			e.grow()
		}
		slot := e.slot(weight)
		if *slot == 0 {
			if len(e.weights) > math.MaxUint16 {
				e.decode(first + i)
				e.Append(weights[i:])
				return
			}
			e.weights = append(e.weights, weight)
			*slot = uint32(len(e.weights))
		}
		e.codes[first+i] = uint16(*slot - 1)
	}
}

func (e *Encoder) slot(weight float64) *uint32 {
	mask, bits := uint64(len(e.slots)-1), math.Float64bits(weight)
	for i := (bits ^ bits>>32) * 0x9e3779b97f4a7c15 >> 40; ; i++ {
		if slot := &e.slots[i&mask]; *slot == 0 || math.Float64bits(e.weights[*slot-1]) == bits {
			return slot
		}
	}
}

func (e *Encoder) grow() {
	e.slots = make([]uint32, max(4*len(e.slots), 256))
	for code, weight := range e.weights {
		*e.slot(weight) = uint32(code + 1)
	}
}

// decode gives up the dictionary, after so many entries.
func (e *Encoder) decode(entries int) {
	weights := pages.Make[float64](entries)
	for i, code := range e.codes[:entries] {
		weights[i] = e.weights[code]
	}
	pages.Discard(e.codes)
	*e = Encoder{weights: weights, plain: true}
}

// Finish gives a matrix the weights.
func (e *Encoder) Finish(m *Matrix) { m.Codes, m.Weights = e.codes, e.weights }
