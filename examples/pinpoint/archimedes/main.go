// Archimedes approximates π by the perimeters of circumscribed polygons, with a recurrence
// that loses nearly all its digits. In this directory:
//
//	go build && refract pinpoint --run ddRun --cmp ddCmp
package main

import (
	"fmt"
	"log"
	"math"

	"github.com/refract-mc/refract/noise"
)

// archimedes doubles the sides of a hexagon; t is the tangent of half the angle that a side spans.
func archimedes(n *noise.Arithmetic, doublings int) float64 {
	t := n.Div(1, math.Sqrt(3))
	for range doublings {
		s := math.Sqrt(n.Add(n.Mul(t, t), 1))
		t = n.Div(n.Sub(s, 1), t)
	}
	return n.Mul(math.Ldexp(6, doublings), t)
}

func main() {
	n, err := noise.Start()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(archimedes(n, 25))
	if err := n.Close(); err != nil {
		log.Fatal(err)
	}
}
