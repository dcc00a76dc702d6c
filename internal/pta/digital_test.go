package pta

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/model/modeltest"
)

func oneCommand(invariant, guard string) string {
	return fmt.Sprintf(`pta module m s : [0..2]; x : clock; y : clock;
		invariant %s endinvariant [go] %s -> (s'=1) & (x'=0); endmodule
		rewards true : 1; endrewards rewards x<=1 : 1; endrewards`, invariant, guard)
}

func TestTimePassesInUnitsWhileTheInvariantHolds(t *testing.T) {
	d, err := Translate(modeltest.Model(t, oneCommand("x<=10*(s+1) | x>=20 & y<=40", "s=0 & x>=10")), nil)
	require.NoError(t, err)
	assert.EqualValues(t, 10, d.Unit)
	x := explore.New(d.Model, explore.Options{})
	for s, want := range map[[3]int64]string{
		{0, 0, 0}: "(delay)[0 1 1]",
		{0, 1, 1}: "go[1 0 1]", // the invariant holds at 10 and at 20, but not between
		{1, 1, 5}: "(delay)[1 2 5]",
		{1, 4, 3}: "(delay)[1 4 4]",
		{1, 4, 4}: "",
	} {
		moves, err := x.Moves(model.State(s[:]))
		require.NoError(t, err)
		got := ""
		for _, move := range moves {
			got += fmt.Sprint(move.Action, move.Branches[0].Next)
		}
		assert.Equal(t, want, got, s)
	}
}

func TestOnlyClosedConstraintsOnOneClockAreAccepted(t *testing.T) {
	for guard, want := range map[string]string{
		"x<2": "strict", "!(x<=2)": "strict", "x<=2 => s=0": "strict", "x!=2": "strict", "(x<=2)=(s=0)": "strict",
		"x<=y": "diagonal", "x-y<=2": "diagonal", "x+1<=2": "stand alone", "x<=1.5": "whole numbers",
		"!(x<2)": "", "x>2 => s=0": "", "2>=x": "", "s=0 ? x=1 : y>=4/2": "",
	} {
		_, err := Translate(modeltest.Model(t, oneCommand("true", guard)), nil)
		if want == "" {
			assert.NoError(t, err, guard)
		} else {
			assert.ErrorContains(t, err, want, guard)
		}
	}
}

func TestPropertiesThatAreRefused(t *testing.T) {
	m := modeltest.Model(t, oneCommand("true", "x>=1"))
	for text, want := range map[string]string{
		"Pmax=? [ F P>0 [ F s=1 ] ]":    "nested",
		"Pmax=? [ F x<1 ]":              "strict",
		"Pmin=? [ F x=1 & y=1 ]":        "avoids",
		"Pmin=? [ x<=1 U s=1 ]":         "avoids",
		"Pmax=? [ G x<1 ]":              "avoids",
		"Pmin=? [ G x<=1 ]":             "strict",
		"Rmax=? [ F x>=1 ]":             "avoids",
		"Pmax=? [ F>0 s=1 ]":            "upper",
		`Pmax=? [ F !"init" ]`:          "strict",
		`Pmin=? [ F "init" ]`:           "avoids",
		"Pmax=? [ F>=1 s=1 ]":           "upper",
		"Pmax=? [ X s=1 ]":              "one of F",
		"Rmax=? [ C<=1 ]":               "until a goal",
		"R{2}min=? [ F s=1 ]":           "cannot depend on a clock",
		"filter(max, Pmax=? [ F s=1 ])": "initial states",
	} {
		_, err := Translate(m, modeltest.Property(t, m, text))
		assert.ErrorContains(t, err, want, text)
	}
}
