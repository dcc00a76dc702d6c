package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const repository = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	shownRun    = regexp.MustCompile(`(?m)^\$ (.*)\n((?:(?:[^$\n].*)?\n)*)`)
	exitRemark  = regexp.MustCompile(`#.*exits with (\d+)`)
)

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(repository, pattern))
		require.NoError(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(text)
		}
	}
	require.NotEmpty(t, texts)
	return texts
}

// TestPagesShowWhatHappens runs the commands of each page, as CONTRIBUTING.md describes.
func TestPagesShowWhatHappens(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
	tools := t.TempDir() // any other program is an outside one, and is not found
	for _, name := range []string{"refract", "cat", "grep", "head", "tail"} {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(tools, name)))
	}
	for path, page := range manual(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			sh := &shell{t: t, dir: t.TempDir(), tools: tools}
			for _, folder := range []string{"examples", "testdata"} {
				require.NoError(t, os.CopyFS(filepath.Join(sh.dir, folder), os.DirFS(filepath.Join(repository, folder))))
			}
			for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
				sh.follow(block[1], block[2])
			}
		})
	}
}

// shell is a reader who types a page's commands in turn.
type shell struct {
	t          *testing.T
	dir, tools string
}

func (sh *shell) follow(fence, text string) {
	t := sh.t
	text = strings.ReplaceAll(text, "\\\n", "")
	_, file, isFile := strings.Cut(fence, " file=")
	switch {
	case isFile:
		require.NoError(t, os.WriteFile(filepath.Join(sh.dir, file), []byte(text), 0o600))
	case fence == "":
		require.NotRegexp(t, `(?m)^(\$|refract) `, text, "fence commands as sh or console, and a synopsis as text")
	case fence == "sh":
		for command := range strings.Lines(text) {
			want := "0"
			if remark := exitRemark.FindStringSubmatch(command); remark != nil {
				want = remark[1]
			}
			output, code := sh.run(strings.TrimSpace(command))
			require.Equal(t, want, strconv.Itoa(code), "%s%s", command, output)
		}
	case fence == "console":
		runs := shownRun.FindAllStringSubmatch(text, -1)
		require.NotEmpty(t, runs, text)
		for _, run := range runs {
			output, code := sh.run(run[1])
			shown := strings.TrimSpace(run[2])
			pattern := strings.NewReplacer("\n\\.\\.\\.\n", `\n(?s:.*)`, `\.\.\.`, `(?s:.*)`).Replace(regexp.QuoteMeta(shown))
			require.Regexp(t, "^"+pattern+"$", strings.TrimSpace(output), run[1])
			failed := regexp.MustCompile(`(?m)^Error:`).MatchString(output)
			require.Equal(t, strings.Contains(shown, "Error:"), failed && code != 0, "%s\n%s", run[1], output)
		}
	}
}

func (sh *shell) run(line string) (stdout string, code int) {
	if dir, ok := strings.CutPrefix(line, "cd "); ok {
		sh.dir = filepath.Join(sh.dir, dir)
		require.DirExists(sh.t, sh.dir)
		return "", 0
	}
	command := exec.CommandContext(sh.t.Context(), "sh", "-c", line)
	command.Dir, command.Env = sh.dir, append(os.Environ(), "PATH="+sh.tools)
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return string(output) + string(exit.Stderr), exit.ExitCode()
	}
	require.NoError(sh.t, err)
	return string(output), 0
}

func TestLinksLeadSomewhere(t *testing.T) {
	texts := manual(t)
	link, punctuation := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w\n #-]`)
	for path, page := range texts {
		for _, match := range link.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			_, err := os.Stat(target)
			require.NoError(t, err, "in %s", path)
			if match[2] != "" {
				heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(match[2], "-", "[ -]") + `$`)
				require.True(t, heading.MatchString(punctuation.ReplaceAllString(texts[target], "")), "%s in %s", match[0], path)
			}
		}
	}
}

func TestDebuggingPageQuotesItsDemo(t *testing.T) {
	source, err := os.ReadFile("../tool/dddemo/demo.go")
	require.NoError(t, err)
	lines := strings.Split(string(source), "\n")
	quotes := regexp.MustCompile(`(?m)^(\d+)(\t.*)$`).FindAllStringSubmatch(manual(t)[filepath.Join(repository, "docs/debugging.md")], -1)
	require.NotEmpty(t, quotes)
	for _, quote := range quotes {
		number, err := strconv.Atoi(quote[1])
		require.NoError(t, err)
		require.Equal(t, quote[2], lines[number-1])
	}
}
