package oracle

import (
	"fmt"

	"github.com/refract-mc/refract/internal/model"
)

// Property returns a new property of the model.
func (g *Generator) Property() string {
	switch g.random.IntN(12) {
	case 0:
		return fmt.Sprintf("filter(%s, %s)", oneOf(g, "count", "count", "forall", "exists"), g.threshold(1))
	case 1, 2:
		return fmt.Sprintf("filter(%s, %s)", oneOf(g, "sum", "avg", "min", "max"), g.query(1))
	case 3:
		return fmt.Sprintf("filter(%s, %s, \"init\" | %s)", oneOf(g, "sum", "min", "max", "range"), g.query(1), g.condition())
	case 4:
		return fmt.Sprintf(oneOf(g, "%s + %s", "%s - %s", "%s * %s", "max(%s, %s)", "(1 - %s) / (1 + %s)"), g.probability("=?", 0), g.probability("=?", 0))
	}
	return g.query(1)
}

// Series returns properties that differ only in their bound, and so may share one pass.
func (g *Generator) Series() (properties []string) {
	format := oneOf(g, "P%s=? [ F<=%s "+g.condition()+" ]", "P%s=? [ G<=%s "+g.condition()+" ]", "P%s=? [ F=%s ("+g.condition()+") ]",
		"R%s=? [ C<=%s ]", "R%s=? [ I=%s ]")
	optimum := g.optimum()
	for range 3 {
		properties = append(properties, fmt.Sprintf(format, optimum, g.time()))
	}
	return properties
}

func (g *Generator) optimum() string {
	if g.Kind == model.MDP {
		return oneOf(g, "min", "max")
	}
	return ""
}

// query returns an operator that asks for a number. depth says how deeply others may be nested in it.
func (g *Generator) query(depth int) string {
	if g.chance(0.55) {
		return g.probability("=?", depth)
	}
	return g.reward("=?", depth)
}

func (g *Generator) threshold(depth int) string {
	relation := oneOf(g, "<", "<=", ">", ">=")
	if g.chance(0.7) {
		return g.probability(relation+oneOf(g, "0", "1", "0", "1", "0.5", "0.3", "0.9", "1/3"), depth)
	}
	return g.reward(relation+oneOf(g, "0", "0", "1", "0.3", "2.5"), depth)
}

func (g *Generator) probability(question string, depth int) string {
	if g.Kind != model.MDP && g.chance(0.15) {
		return fmt.Sprintf("S%s [ %s ]", question, g.state(depth))
	}
	if question == "=?" {
		question = g.optimum() + question
	}
	return fmt.Sprintf("P%s [ %s ]", question, g.path(depth))
}

func (g *Generator) reward(question string, depth int) string {
	if question == "=?" {
		question = g.optimum() + question
	}
	objective := oneOf(g, "F "+g.state(depth), "F "+g.state(0), "C<="+g.time(), "I="+g.time(), "C", "S")
	if g.chance(0.05) {
		objective = fmt.Sprintf("F (%s & (F %s))", g.state(0), g.state(0))
	}
	return fmt.Sprintf("R{%q}%s [ %s ]", oneOf(g, "r", "r", "q"), question, objective)
}

func (g *Generator) state(depth int) string {
	if depth > 0 && g.chance(0.12) {
		return "(" + g.threshold(depth-1) + ")"
	}
	return "(" + g.condition() + ")"
}

func (g *Generator) path(depth int) string {
	a, b := g.state(depth), g.state(depth)
	if g.chance(0.08) {
		return fmt.Sprintf(oneOf(g, "(G F %s) & (F %s)", "(F G %s) | (X %s)", "G (%s => (X %s))", `%s U^{rew{"q"}<=2} %s`), a, b)
	}
	bound := ""
	if g.chance(0.5) {
		from := oneOf(g, "1", "2", "5")
		bound = oneOf(g, "<="+g.time(), "<="+g.time(), ">="+from, fmt.Sprintf("[%s,%s+%s]", from, from, g.time()), fmt.Sprintf("[%s,%s]", from, from))
	}
	path := oneOf(g, "X "+a, "F"+bound+" "+a, "F"+bound+" "+a, "G"+bound+" "+a,
		a+" U"+bound+" "+b, a+" U"+bound+" "+b, a+" U"+bound+" "+b, a+oneOf(g, " W", " R")+bound+" "+b)
	if g.chance(0.15) {
		return "!(" + path + ")"
	}
	return path
}

// time returns a bound. The long ones give the methods that end early a chance to.
func (g *Generator) time() string {
	switch {
	case g.Kind == model.CTMC:
		return oneOf(g, "0", "0.001", "0.1", "0.5", "1", "2.5", "8", "60")
	case g.chance(0.15) && g.extreme == nil:
		return fmt.Sprint(g.between(100, 400))
	}
	return fmt.Sprint(oneOf(g, 0, 1, 2, 3, 7, 20, 35, 50))
}
