package refract

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/refract-mc/refract/internal/run"
)

// observer is a run.Observer that keeps the warnings, and passes the checker's notes on to Options.Log.
type observer struct {
	mu       sync.Mutex
	log      io.Writer // may be nil
	warnings []Diagnostic
}

func (o *observer) Write(data []byte) (int, error) {
	if o.log == nil {
		return len(data), nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.log.Write(data)
}

func (o *observer) Printf(format string, args ...any) {
	fmt.Fprintln(o, strings.TrimSuffix(fmt.Sprintf(format, args...), "\n"))
}

func (o *observer) Warnf(format string, args ...any) {
	o.warn(Diagnostic{Message: fmt.Sprintf(format, args...)})
}

func (o *observer) Observe(event run.Event) {
	switch e := event.(type) {
	case run.Assumed:
		o.warn(*diagnose(e.Warning))
	case run.ReleaseFailed:
		o.Warnf("%v", e.Err)
	}
}

func (*observer) Progressf(string, ...any)  {}
func (*observer) Phase(string) func()       { return func() {} }
func (*observer) Conclude(*run.Answer) bool { return true }

func (o *observer) warn(warning Diagnostic) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !slices.Contains(o.warnings, warning) {
		o.warnings = append(o.warnings, warning)
	}
}

func (o *observer) collected() []Diagnostic {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.warnings)
}
