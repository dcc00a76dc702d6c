package noise

import "runtime"

// Arithmetic does a Go program's operations with the noise that its environment asks for.
// Each call in the program's text is a site. An Arithmetic serves one goroutine;
// the nil Arithmetic adds no noise.
type Arithmetic struct {
	environment *Environment
	sites       map[uintptr]*callSite
}

type callSite struct {
	id    uint64
	noisy bool
	calls uint64
}

// Start reads the environment. If that asks for nothing, the result is nil, which is ready for use.
func Start() (*Arithmetic, error) {
	e, err := ReadEnvironment()
	if e == nil || err != nil {
		return nil, err
	}
	return &Arithmetic{e, map[uintptr]*callSite{}}, nil
}

// Close lists the sites that were reached, if the environment asks for that.
func (a *Arithmetic) Close() error {
	if a == nil {
		return nil
	}
	return a.environment.Close()
}

// Add returns x + y.
func (a *Arithmetic) Add(x, y float64) float64 { return a.apply(Add, x, y) }

// Sub returns x - y.
func (a *Arithmetic) Sub(x, y float64) float64 { return a.apply(Sub, x, y) }

// Mul returns x * y.
func (a *Arithmetic) Mul(x, y float64) float64 { return a.apply(Mul, x, y) }

// Div returns x / y.
func (a *Arithmetic) Div(x, y float64) float64 { return a.apply(Div, x, y) }

func (a *Arithmetic) apply(op Op, x, y float64) float64 {
	if a == nil {
		return op.plain(x, y)
	}
	var pc [1]uintptr
	runtime.Callers(3, pc[:]) // above Callers, apply and the method
	site := a.sites[pc[0]]
	if site == nil {
		// Unlike the address, the offset within the function survives address randomisation.
		frame, _ := runtime.CallersFrames(pc[:]).Next()
		site = &callSite{id: NewID(frame.Function, frame.Line, frame.PC-frame.Entry)}
		site.noisy = a.environment.Visit(Site{
			ID: site.id, Where: [...]string{"Add", "Sub", "Mul", "Div"}[op] + " in " + frame.Function,
			File: frame.File, Line: frame.Line,
		})
		a.sites[pc[0]] = site
	}
	if !site.noisy {
		return op.plain(x, y)
	}
	site.calls++
	return a.environment.Backend.Apply(op, x, y, Mix(a.environment.Seed, site.id, site.calls))
}
