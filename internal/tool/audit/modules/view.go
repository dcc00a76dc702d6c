package modules

import (
	"slices"

	"github.com/refract-mc/refract/internal/explore"
	"github.com/refract-mc/refract/internal/model"
	"github.com/refract-mc/refract/internal/tool/audit"
)

// view is the model with only some of its modules.
type view struct {
	events []event
	unused []int // the variables that none of those modules reads or writes
}

// event explores one event by itself, so that a fault in it leaves the others usable.
type event struct {
	*explore.Explorer
	label uint32
}

func (s *System) view(kept audit.Set) *view {
	if v := s.views[kept]; v != nil {
		return v
	}
	v := &view{}
	for i, whole := range s.model.Events {
		parts := slices.DeleteFunc(slices.Clone(whole.Parts), func(p model.Part) bool { return !kept.Has(p.Module) })
		if len(parts) > 0 {
			reduced := *s.model
			reduced.Events = []*model.Event{{Action: whole.Action, Parts: parts}}
			v.events = append(v.events, event{explore.New(&reduced, explore.Options{}), uint32(i)})
		}
	}
	for i := range s.model.Vars {
		if (s.sharing.readers[i]|s.sharing.writers[i])&kept == 0 {
			v.unused = append(v.unused, i)
		}
	}
	s.views[kept] = v
	return v
}

// sharing says how modules affect each other through variables.
type sharing struct {
	readers, writers []audit.Set                    // of each variable
	sources          [audit.MaxSubsystems]audit.Set // for each module, those that write what it reads
}

func sharingOf(m *model.Model) sharing {
	s := sharing{readers: make([]audit.Set, len(m.Vars)), writers: make([]audit.Set, len(m.Vars))}
	read := make([][]*model.Expr, len(m.Modules))
	for _, event := range m.Events {
		for _, part := range event.Parts {
			for _, command := range part.Commands {
				read[part.Module] = append(read[part.Module], command.Guard)
				for _, branch := range command.Branches {
					read[part.Module] = append(read[part.Module], branch.Weight)
					for _, assign := range branch.Assigns {
						read[part.Module] = append(read[part.Module], assign.Value)
						s.writers[assign.Var] |= audit.Only(part.Module)
					}
				}
			}
		}
	}
	for module, expressions := range read {
		model.Walk(func(e *model.Expr) {
			if e.Op == model.OpVar {
				s.readers[e.Var] |= audit.Only(module)
				s.sources[module] |= s.writers[e.Var]
			}
		}, expressions...)
	}
	return s
}

// withSources adds to some modules all those on whose variables they depend.
func (s *sharing) withSources(modules audit.Set) audit.Set {
	for done := audit.Set(0); done != modules; {
		next := (modules &^ done).First()
		done |= audit.Only(next)
		modules |= s.sources[next]
	}
	return modules
}

// leaders returns, for each action, the modules that take it, provided that they are
// always the same ones and that nothing but their logged actions ties them to others.
func (s *sharing) leaders(alphabet *audit.Alphabet) []audit.Set {
	var entangled audit.Set
	for i, writers := range s.writers {
		if users := writers | s.readers[i]; writers != 0 && users.Len() > 1 {
			entangled |= users
		}
	}
	events := make([]int, len(alphabet.Actions))
	for _, label := range alphabet.Labels {
		if label.Action != audit.Silent {
			events[label.Action]++
		} else if label.Actors.Len() > 1 {
			entangled |= label.Actors
		}
	}
	leaders := make([]audit.Set, len(alphabet.Actions))
	for _, label := range alphabet.Labels {
		if label.Action != audit.Silent && events[label.Action] == 1 && label.Actors&entangled == 0 {
			leaders[label.Action] = label.Actors
		}
	}
	return leaders
}
