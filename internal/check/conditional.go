package check

import (
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/real"
	"github.com/refract-mc/refract/internal/syntax"
)

// probabilityOfAll returns the operator for the probability, in a chain, that some path formulas all hold.
func probabilityOfAll(pos syntax.Pos, path *model.Expr, others ...*model.Expr) *model.Expr {
	for _, other := range others {
		path = model.NewExpr(model.OpAnd, max(path.Type, other.Type), pos, path, other)
	}
	e := model.NewExpr(model.OpProb, model.Double, pos, path)
	e.Query = &model.Query{}
	return e
}

// compared returns an operator with another threshold.
func compared(operator *model.Expr, relation model.Op, threshold *model.Value) *model.Expr {
	e := model.NewExpr(operator.Op, model.Bool, operator.Pos, operator.Args...)
	e.Query = &model.Query{Optimum: operator.Query.Optimum, Relation: relation, Threshold: threshold}
	return e
}

// isQuotient reports whether an operator with a condition is a probability in a chain.
func isQuotient(e *model.Expr) bool {
	return e.Query.Optimum == model.NoOptimum && e.Query.Rewards == nil
}

// requireCondition fails unless an operator with a condition has a value in each of some states.
func (ev *evaluation[S, N]) requireCondition(e *model.Expr, where S) error {
	zero := compared(probabilityOfAll(e.Pos, e.Args[1]), model.OpLe, new(model.ValueOf(real.Int(0))))
	switch {
	case ev.Leaks(ev.solver()):
		return syntax.Errorf(e.Pos, "a condition has no meaning in a model that loses probability")
	case e.Query.Optimum == model.NoOptimum:
	case ev.options.Fair:
		return syntax.Errorf(e.Pos, "conditional probabilities are not supported under fairness")
	default:
		zero.Query.Optimum = model.Maximum
	}
	impossible, err := ev.threshold(zero, where)
	if err != nil || ev.IsEmpty(impossible) {
		return err
	}
	return syntax.Errorf(e.Args[1].Pos, "the condition has the probability 0 in state %s", ev.source.Model.Format(ev.First(impossible)))
}

// given returns the value of an operator with a condition, whatever its threshold.
func (ev *evaluation[S, N]) given(e *model.Expr, where S) (n N, err error) {
	if err := ev.requireCondition(e, where); err != nil {
		return n, err
	}
	return ev.measureGiven(e, where)
}

func (ev *evaluation[S, N]) measureGiven(e *model.Expr, where S) (N, error) {
	if isQuotient(e) {
		return ev.quotient(e, where)
	}
	return ev.givenOnListed(e, where)
}

// quotient divides the probability of a formula and its condition by that of the condition, which is not 0.
func (ev *evaluation[S, N]) quotient(e *model.Expr, where S) (n N, err error) {
	defer func(epsilon float64) { ev.epsilon = epsilon }(ev.epsilon)
	ev.epsilon /= 2 // the relative errors add up
	both, err := ev.numbers(probabilityOfAll(e.Pos, e.Args[0], e.Args[1]), where)
	if err != nil {
		return n, err
	}
	condition, err := ev.numbers(probabilityOfAll(e.Pos, e.Args[1]), where)
	if err != nil {
		return n, err
	}
	if n, err = ev.apply(model.OpDiv, model.Double, both, condition); err != nil {
		return n, err
	}
	return ev.Map(n, where, func(id float64) float64 {
		v := ev.table.at(id)
		if !(v.Low >= 0 && v.Low <= v.Float) { // the condition's probability has underflowed
			v = Value{High: 1}
		}
		v.Float, v.High = min(v.Float, 1), min(v.High, 1)
		return ev.table.add(v)
	}), nil
}

// thresholdGiven evaluates an operator with a condition and a threshold.
func (ev *evaluation[S, N]) thresholdGiven(e *model.Expr, where S) (S, error) {
	if err := ev.requireCondition(e, where); err != nil {
		return where, err
	}
	// Thresholds of 0 and 1 are questions about the graph, to which the divisor makes no difference.
	path, relation, threshold := e.Args[0], e.Query.Relation, exactly(e.Query.Threshold.Real, real.MaxBits)
	if isQuotient(e) && isOne(*e.Query.Threshold) {
		path, relation, threshold = model.NewExpr(model.OpNot, path.Type, e.Pos, path), relation.Mirror(), point(0)
	}
	if isQuotient(e) && threshold.High == 0 {
		return ev.threshold(compared(probabilityOfAll(e.Pos, path, e.Args[1]), relation, new(model.ValueOf(real.Int(0)))), where)
	}
	return ev.decide(where, true, func(doubtful S) (N, error) {
		n, err := ev.measureGiven(e, doubtful)
		if err != nil {
			return n, err
		}
		return ev.apply(relation, model.Bool, n, ev.constant(threshold, doubtful))
	})
}
