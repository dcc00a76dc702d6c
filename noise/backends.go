package noise

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// IEEE is the value of VFC_BACKENDS that asks for no noise.
const IEEE = "libinterflop_ieee.so"

// bitmaskModes are the names that the bitmask library has for the modes.
var bitmaskModes = map[Mode]string{Operands: "ib", Result: "ob", Both: "full"}

// String returns the back end as a value of VFC_BACKENDS.
func (b Backend) String() string {
	precision := fmt.Sprintf(" --precision-binary64=%d", b.Precision)
	switch b.Kind {
	case MCA:
		return "libinterflop_mca.so --mode=" + string(b.Mode) + precision
	case Bitmask:
		return "libinterflop_bitmask.so --mode=" + bitmaskModes[b.Mode] + " --operator=" + string(b.Mask) + precision
	case Cancellation:
		if b.Precision == FullPrecision {
			precision = "" // Verificarlo's own library has no such option
		}
		return fmt.Sprintf("libinterflop_cancellation.so --tolerance=%d%s", b.Cancelled+1, precision)
	}
	return IEEE
}

// ParseBackends reads a value of VFC_BACKENDS: libraries with their options, separated by
// semicolons, of which at most one may add noise. The seed is nil unless an option gives it.
func ParseBackends(text string) (backend Backend, seed *uint64, err error) {
	for entry := range strings.SplitSeq(text, ";") {
		words := strings.Fields(entry)
		if len(words) == 0 {
			continue
		}
		b, s, err := parseBackend(words[0], words[1:])
		switch {
		case err != nil:
			return Backend{}, nil, fmt.Errorf("%s: %s: %w", BackendsVariable, words[0], err)
		case b.Kind != "" && backend.Kind != "":
			return Backend{}, nil, fmt.Errorf("%s: only one back end may add noise", BackendsVariable)
		case b.Kind != "":
			backend, seed = b, s
		}
	}
	return backend, seed, nil
}

func parseBackend(library string, args []string) (Backend, *uint64, error) {
	kind := Kind(strings.TrimSuffix(strings.TrimPrefix(path.Base(library), "libinterflop_"), ".so"))
	if kind == "mca_int" {
		kind = MCA
	}
	b := New(kind)
	flags := pflag.NewFlagSet(library, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	seed := flags.Uint64P("seed", "s", 0, "")
	flags.IntVarP(&b.Precision, "precision-binary64", "p", b.Precision, "")
	flags.Int("precision-binary32", 0, "") // there are no such operations
	mode, mask, tolerance := "", string(b.Mask), 1
	if kind == Cancellation {
		flags.IntVarP(&tolerance, "tolerance", "t", tolerance, "")
	} else {
		flags.StringVarP(&mode, "mode", "m", mode, "")
	}
	if kind == Bitmask {
		flags.StringVarP(&mask, "operator", "o", mask, "")
	}
	if err := flags.Parse(args); err != nil {
		return b, nil, err
	}
	if flags.NArg() > 0 {
		return b, nil, errors.New("unexpected argument " + strconv.Quote(flags.Arg(0)))
	}
	if mode = strings.ToLower(mode); kind == "ieee" || mode == "ieee" {
		return Backend{}, nil, nil
	} else if mode != "" {
		b.Mode = Mode(mode)
	}
	for m, name := range bitmaskModes {
		if mode == name {
			b.Mode = m
		}
	}
	b.Mask, b.Cancelled = Mask(strings.ToLower(mask)), max(tolerance, 1)-1
	if !flags.Changed("seed") {
		seed = nil
	}
	return b, seed, b.Validate()
}
