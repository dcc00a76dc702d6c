package interaction

import (
	"slices"

	"github.com/refract-mc/refract/internal/syntax"
	"github.com/refract-mc/refract/internal/tool/audit"
	"github.com/refract-mc/refract/internal/tool/audit/scan"
)

// The limits of a model.
const (
	MaxBytes   = 4 << 20
	MaxActions = 20_000 // counting each occurrence
	MaxNesting = 200
)

var operators = map[string]operator{
	"alt": opAlt, "par": opPar, "seq": opSeq, "strict": opStrict,
	"loopS": opLoopS, "loopH": opLoopH, "loopW": opLoopW, "loopP": opLoopP,
	"loop_strict": opLoopS, "loop_seq": opLoopH, "loop_par": opLoopP,
}

type parser struct {
	*scan.Scanner
	*Model
	kinds       map[string]string // what each name is declared as
	messages    map[string]bool
	actions     map[string]audit.Action
	occurrences int
}

// nesting counts what encloses a term.
type nesting struct{ terms, loops, spawningLoops int }

// Parse reads an interaction model.
func Parse(source *syntax.Source) (*Model, error) {
	p := &parser{Scanner: scan.New(source), Model: newModel(), kinds: map[string]string{}, messages: map[string]bool{}, actions: map[string]audit.Action{}}
	if len(source.Text) > MaxBytes {
		p.Failf(0, "an interaction model may hold at most %d bytes", MaxBytes)
	}
	for p.At("@") {
		p.section()
	}
	p.root = p.term(nesting{})
	if !p.Done() {
		p.Expected("the end of the file")
	}
	if len(p.alphabet.Subsystems) == 0 {
		p.Failf(0, "the model declares no lifeline")
	}
	if p.Err() != nil {
		return nil, p.Err()
	}
	return p.Model, nil
}

func (p *parser) section() {
	at := p.Offset()
	p.Expect("@")
	var item func()
	switch name := p.Name("the name of a section"); name {
	case "message":
		item = func() { p.messages[p.Name("a message")] = true }
	case "gate":
		item = func() { p.declare(name) }
	case "lifeline":
		item = p.declareLifeline
	case "option", "analyze_option":
		item = p.option
	case "explore_option":
		item = func() { p.Value() } // these concern another task than checking logs
	default:
		p.Failf(at, "there is no section @%s (choose from @message, @lifeline, @gate, @analyze_option)", name)
	}
	p.Expect("{")
	for more := true; more && !p.Done() && !p.At("}"); more = p.Accept(";") {
		item()
	}
	if !p.Accept("}") {
		p.Expected(`";" or "}"`)
	}
}

func (p *parser) declare(kind string) string {
	at := p.Offset()
	name := p.Name("a " + kind)
	if earlier, ok := p.kinds[name]; ok {
		p.Failf(at, "%q is already declared as a %s", name, earlier)
	}
	p.kinds[name] = kind
	return name
}

func (p *parser) declareLifeline() {
	if len(p.alphabet.Subsystems) == audit.MaxSubsystems {
		p.Failf(p.Offset(), "a model may have at most %d lifelines", audit.MaxSubsystems)
	}
	p.alphabet.Subsystems = append(p.alphabet.Subsystems, p.declare("lifeline"))
}

func (p *parser) term(depth nesting) term {
	at := p.Offset()
	if depth.terms++; depth.terms > MaxNesting {
		p.Failf(at, "terms may nest at most %d deep", MaxNesting)
	}
	if p.Accept("∅") {
		return empty
	}
	name := p.Name("an interaction")
	op, isOperator := operators[name]
	switch {
	case p.Accept("--"):
		sender := p.endpoint(at, name)
		at = p.Offset()
		return p.passing(sender, at, p.Name("a message"))
	case p.At("->"):
		return p.passing(0, at, name)
	case name == "o":
		return empty
	case name == "coreg":
		return p.operands(p.region(), depth)
	case isOperator && op.isLoop():
		return p.body(op, depth)
	case isOperator:
		return p.operands(op, depth)
	case p.At("("):
		p.Failf(at, "there is no operator %q (choose from seq, strict, par, alt, coreg, loopS, loopH, loopW, loopP)", name)
	default:
		p.Expected(`"--" or "->"`)
	}
	return empty
}

func (p *parser) body(op operator, depth nesting) term {
	depth.loops++
	if op != opLoopS {
		depth.spawningLoops++
	}
	p.starts, p.spawns = max(p.starts, depth.loops), max(p.spawns, depth.spawningLoops)
	p.Expect("(")
	body := p.term(depth)
	p.Expect(")")
	return p.loop(op, body)
}

func (p *parser) operands(op operator, depth nesting) term {
	p.Expect("(")
	list := []term{p.term(depth)}
	p.Expect(",")
	for more := true; more; more = p.Accept(",") {
		list = append(list, p.term(depth))
	}
	if !p.Accept(")") {
		p.Expected(`"," or ")"`)
	}
	return p.fold(op, list)
}

// fold combines terms by halves, which keeps the result shallow. Every operator is associative.
func (p *parser) fold(op operator, list []term) term {
	if len(list) == 1 {
		return list[0]
	}
	return p.combine(op, p.fold(op, list[:len(list)/2]), p.fold(op, list[len(list)/2:]))
}

// region reads the lifelines of a coreg and returns its operator.
func (p *parser) region() operator {
	var lifelines audit.Set
	p.Expect("(")
	for more := true; more; more = p.Accept(",") {
		at := p.Offset()
		lifelines |= p.endpoint(at, p.Name("a lifeline"))
	}
	p.Expect(")")
	i := slices.Index(p.regions, lifelines)
	if i < 0 {
		i, p.regions = len(p.regions), append(p.regions, lifelines)
	}
	return opSeq + operator(i)
}

// endpoint returns the lifeline of a name, or none for a gate, which stands for the outside.
func (p *parser) endpoint(at int, name string) audit.Set {
	if i := slices.Index(p.alphabet.Subsystems, name); i >= 0 {
		return audit.Only(i)
	}
	if p.kinds[name] != "gate" {
		p.Failf(at, "lifeline %q is not declared%s", name, syntax.DidYouMean(name, p.alphabet.Subsystems))
	}
	return 0
}

// passing reads the receivers of a message: it is sent, and then received by each of them.
func (p *parser) passing(sender audit.Set, at int, message string) term {
	if !p.messages[message] {
		p.Failf(at, "message %q is not declared", message)
	}
	p.Expect("->")
	var receivers audit.Set
	receptions := []term{empty}
	if !p.Accept("|") {
		several := p.Accept("(")
		for more := true; more; more = several && p.Accept(",") {
			at := p.Offset()
			receiver := p.endpoint(at, p.Name(`a lifeline or "|"`))
			receivers |= receiver
			receptions = append(receptions, p.action(receiver, "?"+message, 0))
		}
		if several {
			p.Expect(")")
		}
	}
	if sender == 0 || receivers == 0 || len(receptions) != 2 {
		p.unpaired[message] = true
	}
	return p.combine(opStrict, p.action(sender, "!"+message, receivers), p.fold(opSeq, receptions))
}

func (p *parser) action(lifeline audit.Set, suffix string, receivers audit.Set) term {
	if lifeline == 0 {
		return empty
	}
	if p.occurrences++; p.occurrences > MaxActions {
		p.Failf(p.End(), "a model may have at most %d actions", MaxActions)
	}
	name := p.alphabet.Subsystems[lifeline.First()] + suffix
	action, ok := p.actions[name]
	if !ok {
		action = audit.Action(len(p.actions))
		p.actions[name] = action
		p.alphabet.Actions = append(p.alphabet.Actions, name)
		p.alphabet.Labels = append(p.alphabet.Labels, audit.Label{Action: action, Actors: lifeline})
	}
	p.alphabet.Labels[action].Receivers |= receivers
	return p.make(opAction, term(action), 0)
}
