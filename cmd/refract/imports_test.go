package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// flow lists the packages in the order in which data passes through them. Each may import only
// those of earlier stages. A package's subdirectories belong to it.
var flow = [][]string{
	{"pages", "plan", "oracle", "textfile"},
	{"real", "prime", "memo", "kernel", "numfmt", "outfile", "timed", "chart", "noise", "graph", "examples"},
	{"syntax", "dd", "solve", "slurm", "experiment"},
	{"quantity"},
	{"model", "ltl", "sparse", "dddemo", "bench"},
	{"jani", "explore", "lump", "strategy"},
	{"explicit", "exact", "sim", "audit"},
	{"symbolic", "pta", "format"},
	{"offset"},
	{"mtbdd"},
	{"hybrid"},
	{"space"},
	{"check"},
	{"build", "report"},
	{"pinpoint"},
	{"run", "regress"},
	{"cli", "refract"},
	{"cmd"},
}

func TestImportsFollowTheFlowOfData(t *testing.T) {
	const module = "github.com/refract-mc/refract"
	name := func(path string) string {
		if path == module {
			return "refract"
		}
		for _, folder := range []string{module + "/", "internal/", "tool/"} {
			path = strings.TrimPrefix(path, folder)
		}
		name, _, _ := strings.Cut(path, "/")
		return name
	}
	stage := func(path string) int {
		index := slices.IndexFunc(flow, func(names []string) bool { return slices.Contains(names, name(path)) })
		require.GreaterOrEqual(t, index, 0, "%s has no place in the flow", path)
		return index
	}
	listing, err := exec.Command("go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"/...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && name(imported) != name(paths[0]) {
				require.Less(t, stage(imported), stage(paths[0]), "%s imports %s", paths[0], imported)
			}
		}
	}
}

// The logics know neither road, and arrays know no diagrams.
func TestDiagramsStayOnTheirRoad(t *testing.T) {
	const module = "github.com/refract-mc/refract/"
	for pkg, field := range map[string]string{
		"internal/check": "Imports", "internal/space/explicitspace": "Imports",
		"sparse": "Deps", "internal/explore": "Deps", "internal/explicit": "Deps", "internal/exact": "Deps", "internal/format": "Deps",
	} {
		listing, err := exec.Command("go", "list", "-f", `{{join .`+field+` " "}}`, module+pkg).Output()
		require.NoError(t, err)
		for _, diagrams := range []string{"dd", "mtbdd", "hybrid", "internal/symbolic", "internal/offset", "internal/space/symbolicspace"} {
			require.NotContains(t, strings.Fields(string(listing)), module+diagrams, pkg)
		}
	}
}
