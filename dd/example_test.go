package dd_test

import (
	"context"
	"fmt"
	"os"

	"github.com/refract-mc/refract/dd"
)

func Example() {
	m := dd.New(dd.Options{})
	s := m.Scope()
	a, b, c := m.Var(0), m.Var(1), m.Var(2)
	majority := a.Plus(b).Plus(c).AtLeast(2)
	fmt.Println(majority.Count(m.Cube(0, 1, 2)), majority.Equal(a.Ite(b.Or(c), b.And(c))))
	s.Close()
	fmt.Println(m.CheckLeaks())
	// Output:
	// 4 true
	// <nil>
}

func ExampleScope_Prune() {
	m := dd.New(dd.Options{})
	s := m.Scope()
	defer s.Close()
	parity := m.Zero()
	for level := range 100 {
		parity = parity.Xor(m.Var(level))
		s.Prune(parity)
	}
	fmt.Println(parity.NodeCount())
	// Output: 201
}

// A bit that is set with probability 1/2 in each step, and then stays set.
func ExampleDD_Multiply() {
	m := dd.New(dd.Options{})
	defer m.Scope().Close()
	const row, column = 0, 1
	weights := m.Node(row, m.Constant(0.5), m.Var(column))
	isSet := m.Var(row)
	for range 3 {
		isSet = isSet.Multiply(weights, m.Cube(row))
		fmt.Println(isSet.Eval(dd.Assignment{row: false}))
	}
	// Output:
	// 0.5
	// 0.75
	// 0.875
}

// Each of 100 bits may be set once the one before it is.
func ExampleManager_Saturate() {
	m := dd.New(dd.Options{})
	defer m.Scope().Close()
	var rows []int
	var steps []dd.Relation
	for row, guard := 0, m.One(); row < 200; row, guard = row+2, m.Var(row) {
		rows = append(rows, row)
		steps = append(steps, dd.Relation{Pairs: guard.And(m.Var(row + 1)), Writes: m.Cube(row)})
	}
	reached := m.Saturate(m.Minterm(rows, nil), steps, dd.Forward, m.One())
	fmt.Println(reached.Count(m.Cube(rows...)))
	// Output: 101
}

func ExampleManager_Try() {
	m := dd.New(dd.Options{})
	err := m.Try(context.Background(), 1000, func() {
		defer m.Scope().Close()
		equal := m.One()
		for i := range 40 {
			equal = equal.And(m.Var(i).Equals(m.Var(40 + i)))
		}
	})
	fmt.Println(err)
	fmt.Println(m.CheckLeaks())
	// Output:
	// the work budget for decision diagrams is exhausted
	// <nil>
}

func ExampleDD_WriteMinterms() {
	m := dd.New(dd.Options{})
	defer m.Scope().Close()
	m.SetNames(func(level int) string { return []string{"rain", "wind"}[level] })
	delay := m.Var(0).Ite(m.Constant(2.5), m.Var(1))
	if err := delay.WriteMinterms(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// rain wind
	// 01 1
	// 1- 2.5
}

func ExampleManager_WriteDot() {
	m := dd.New(dd.Options{})
	defer m.Scope().Close()
	if err := m.WriteDot(os.Stdout, dd.Labelled{Label: `"off"`, Diagram: m.Var(0).Not()}); err != nil {
		fmt.Println(err)
	}
	// Output:
	// digraph dd {
	//   n0 [label="1", shape=box];
	//   n1 [label="v0"];
	//   n1 -> n0 [style=dashed];
	//   d0 [label="\"off\"", shape=plaintext];
	//   d0 -> n1;
	//   {rank=same; n1;}
	//   {rank=same; n0;}
	// }
}
