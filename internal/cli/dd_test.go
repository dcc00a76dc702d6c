package cli

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestDebuggingWalk runs the page's commands. In their output, "..." stands for any text.
func TestDebuggingWalk(t *testing.T) {
	page, err := os.ReadFile("../../docs/debugging.md")
	require.NoError(t, err)
	runs := regexp.MustCompile("(?m)^\\$ refract (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, runs)
	for _, run := range runs {
		output, err := exec.CommandContext(t.Context(), "refract", strings.Fields(run[1])...).Output()
		require.Equal(t, strings.HasPrefix(run[2], "Error:"), err != nil, "refract %s: %v", run[1], err)
		pattern := strings.ReplaceAll(regexp.QuoteMeta(run[2]), `\.\.\.`, `(?s:.*)`)
		require.Regexp(t, "^"+pattern+"$", string(output), "refract %s", run[1])
	}

	source, err := os.ReadFile("../dddemo/demo.go")
	require.NoError(t, err)
	lines := strings.Split(string(source), "\n")
	quotes := regexp.MustCompile(`(?m)^(\d+)(\t.*)$`).FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, quotes)
	for _, quote := range quotes {
		number, err := strconv.Atoi(quote[1])
		require.NoError(t, err)
		require.Equal(t, quote[2], lines[number-1])
	}
}
