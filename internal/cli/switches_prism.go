package cli

import (
	"slices"
	"strings"
)

// idleSwitches are those that tune only PRISM's internals, and cannot change an answer.
func idleSwitches() switchGroup {
	group := switchGroup{title: "Accepted for PRISM's sake, without effect"}
	add := func(args, names string) {
		for name := range strings.FieldsSeq(names) {
			group.switches = append(group.switches, option{name, args, "", func([]string) error { return nil }})
		}
	}
	add("X", `javamaxmem javastack javaparams cuddmaxmem cuddepsilon sbl sbmax gsl sorl gsmax sormax
		ddextrastatevars ddextraactionvars sccmethod bsccmethod heuristic transientmethod aroptions`)
	add("", `nocompact o1 o2 c1 c2 c3 exportordered ordered frontier bfs
		noprerel nossdetect nobscc pmaxquotient pathviaautomata nodasimplify topological linprog lp explicitbuild`)
	return group
}

// missingFeatures lists PRISM's switches that would change an answer or write a file, and so are
// refused rather than ignored. Each row is a feature followed by its switches.
var missingFeatures = [][2]string{
	{"rules for a variance of zero, which the intervals of -sim do not need", "simmanual simvar simmaxrwd"},
	{"this export", "exportmrmc exportmodeldotview exportiterations exportdigital"},
	{"export of automata and products", "exportpropaut exportprodtrans exportprodstates exportprodvector"},
	{"external LTL translators", "ltl2datool ltl2dasyntax"},
	{"other modelling languages", "importpepa importprismpp"},
	{"parametric models", `param paramprecision paramsplit parambisim paramfunction paramelimorder paramrandompoints
		paramsubsumeregions paramdagmaxerror`},
	{"multi-objective properties", "multimaxpoints paretoepsilon exportpareto"},
	{"partially observable models", "importobs exportobs gridresolution"},
	{"fast adaptive uniformisation", "fauepsilon faudelta fauarraythreshold fauintervals fauinitival"},
	{"symmetry reduction; -bisim finds symmetries", "symm"},
	{"keeping unreachable states", "noreach"},
	{"refusing cycles without reward, which are handled correctly", "zerorewardcheck"},
	{"settings files", "settings"},
	{"the Java runtime", "ng javaversion"},
	{"PRISM's own diagnostics", "keywords explicitbuildtest"},
}

// missingFeature returns the feature that a switch of PRISM's belongs to, or "".
func missingFeature(name string) string {
	for _, row := range missingFeatures {
		if slices.Contains(strings.Fields(row[1]), name) {
			return row[0]
		}
	}
	return ""
}
