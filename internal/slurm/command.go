package slurm

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/refract-mc/refract/internal/timed"
)

// answerTime is how long a command may take once the run is stopping: thrice Slurm's default MessageTimeout.
const answerTime = 30 * time.Second

// overriding lists the prefixes of the variables that each command must not see. They stand for options
// that would hide our job, spare it, hold back its number, or send the command to another cluster.
var overriding = map[string][]string{
	"sbatch":  {"SBATCH_ARRAY_INX=", "SBATCH_WAIT="},
	"squeue":  {"SQUEUE_", "SLURM_CLUSTERS="},
	"scancel": {"SCANCEL_", "SLURM_CLUSTERS="},
}

// call runs one of Slurm's commands, out of reach of the terminal's Ctrl-C, and returns its output.
func call(ctx context.Context, input, program string, args ...string) (string, error) {
	var out, complaint strings.Builder
	command := timed.Command{Args: append([]string{program}, args...), Stdin: strings.NewReader(input), Stdout: &out, Stderr: &complaint}
	for _, variable := range os.Environ() {
		if slices.ContainsFunc(overriding[program], func(prefix string) bool { return strings.HasPrefix(variable, prefix) }) {
			name, _, _ := strings.Cut(variable, "=")
			command.Unset = append(command.Unset, name)
		}
	}
	usage, err := timed.Run(ctx, command)
	switch text := strings.Join(strings.Fields(complaint.String()), " "); {
	case err != nil:
		return "", fmt.Errorf("cannot run %s: %w", program, err)
	case usage.ExitCode == 0:
		return out.String(), nil
	case text == "":
		return "", fmt.Errorf("%s failed with exit status %d", program, usage.ExitCode)
	default:
		return "", fmt.Errorf("%s failed: %s", program, text)
	}
}

// Quote joins words into text that a POSIX shell reads as exactly those words.
func Quote(words ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@"
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.Trim(word, plain) != "" {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
