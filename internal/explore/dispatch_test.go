package explore

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
)

// The variables have negative values, 64 and 65 of them, and no range. The tests may lie outside
// the ranges or contradict each other, and a few terms have a fault, which counts unless an earlier one is false.
func TestDispatchAgreesWithPlainEvaluationAtTheEdges(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	names := []string{"p", "q", "u", "n"}
	shapes := []string{"%s=%d", "%s=%d", "%s< %d", "%s<=%d", "%s>%d", "%s>=%d", "%s!=%d", "%[2]d<%[1]s", "mod(%s+(%d),3)=1", "%s/10<=%d*0.1", "%s+n>%d"}
	for _, commands := range []int{3, 64, 65, 129, 700} {
		var text strings.Builder
		for i := range commands {
			terms := []string{fmt.Sprint(names[i%2*2], "=", random.IntN(70)-35)}
			for range random.IntN(3) {
				terms = append(terms, fmt.Sprintf(shapes[random.IntN(len(shapes))], names[random.IntN(len(names))], random.IntN(90)-45))
			}
			if i%50 == 2 {
				terms = append(terms, "mod(7,n+2)<2")
			}
			random.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
			fmt.Fprintf(&text, "[] %s -> %d:true;\n", strings.Join(terms, " & "), i+1)
		}
		m := modeltest.Model(t, "ctmc module m p:[-32..31]; q:[-32..32]; u:int; n:[-2..9];\n"+text.String()+"endmodule")
		x, enabled := New(m, Options{}), 0
		for range 400 {
			s := model.State{random.Int64N(64) - 32, random.Int64N(65) - 32, random.Int64N(100) - 50, random.Int64N(12) - 2}
			var want, got []float64
			faulty := false
			for i, c := range m.Events[0].Parts[0].Commands {
				holds, err := model.EvalReal(c.Guard, s)
				if faulty = faulty || err != nil; err == nil && holds.Float() != 0 {
					want = append(want, float64(i+1))
				}
			}
			moves, err := x.Moves(s)
			if faulty {
				require.ErrorContains(t, err, model.BadModulus.Error(), s)
				continue
			}
			require.NoError(t, err)
			for _, move := range moves {
				got = append(got, move.Branches[0].Weight)
			}
			require.Equal(t, want, got, s)
			enabled += len(want)
		}
		require.Positive(t, enabled)
	}
}

func TestAStateMachineDoesNotTestEachCommand(t *testing.T) {
	const commands = 5000
	var text strings.Builder
	for i := range commands {
		fmt.Fprintf(&text, "[] x=%d -> (x'=%d);\n", i, (7*i+1)%commands)
	}
	x := New(modeltest.Model(t, fmt.Sprintf("dtmc module m x:[0..%d];\n%sendmodule", commands, text.String())), Options{})
	for _, value := range []int64{0, 1234, commands - 1} {
		var batch Batch[float64]
		require.NoError(t, x.Expand(x.Pack(nil, model.State{value}), &batch))
		require.Equal(t, x.Pack(nil, model.State{(7*value + 1) % commands}), batch.Keys)
		require.Less(t, batch.Work, int64(commands/100))
	}
}
