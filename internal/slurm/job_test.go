//go:build unix

package slurm

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// site is the directory of the mock clusters, as testdata/mock/sbatch describes it.
type site struct {
	t   *testing.T
	dir string
}

// onMock runs a test with the mocks as Slurm's commands, and with a clock that skips all waiting.
func onMock(t *testing.T, test func(*testing.T, site)) {
	mocks, err := filepath.Abs("testdata/mock")
	require.NoError(t, err)
	dir := t.TempDir()
	t.Setenv("PATH", mocks+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("MOCK_SLURM", dir)
	synctest.Test(t, func(t *testing.T) { test(t, site{t, dir}) })
}

func (s site) read(name string) string {
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	require.NoError(s.t, err)
	return strings.TrimSpace(string(data))
}

func (s site) write(name, text string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text+"\n"), 0o666))
}

// submit queues the points 0 to n-1. Each task adds its points to the file "done".
func (s site) submit(n int, options ...string) *Job {
	array := Array{Command: []string{"sh", "-c", `echo "$0" >>"$MOCK_SLURM/done"`}, LogDir: s.dir}
	for i := range n {
		array.Points = append(array.Points, i)
	}
	var err error
	array.Options, err = ParseOptions(options)
	require.NoError(s.t, err)
	job, err := array.Submit(s.t.Context())
	require.NoError(s.t, err)
	return job
}

// arrives reports whether Await sees a point that appears after some time.
func (s site) arrives(job *Job, point int, after time.Duration) (seen bool) {
	start := time.Now()
	require.NoError(s.t, job.Await(s.t.Context(), point, func() bool {
		seen = time.Since(start) >= after
		return seen
	}))
	return seen
}

func TestJobStaysOnItsCluster(t *testing.T) {
	t.Setenv("MOCK_BANNER", "Your job is charged to project 7")
	onMock(t, func(t *testing.T, s site) {
		stranger, job := s.submit(1, "--hold"), s.submit(1, "--hold", "--clusters=far")
		require.Equal(t, stranger.ID, job.ID)
		require.Equal(t, "1 on cluster far", job.String())
		require.NoError(t, job.Cancel())
		require.Equal(t, "CANCELLED", s.read("far/1/0"))
		require.Equal(t, "PENDING", s.read("local/1/0"))
		require.False(t, s.arrives(job, 0, time.Minute))
	})
}

func TestEnvironmentNeitherHidesNorSparesTheJob(t *testing.T) {
	for _, name := range []string{"SQUEUE_PARTITION", "SQUEUE_USERS", "SCANCEL_STATE", "SCANCEL_NAME", "SBATCH_WAIT"} {
		t.Setenv(name, "other")
	}
	onMock(t, func(t *testing.T, s site) {
		job := s.submit(2, "--hold", "--wait", "--quiet")
		require.True(t, s.arrives(job, 0, 2*lateTime))
		require.NoError(t, job.Cancel())
		require.Equal(t, "CANCELLED", s.read("local/1/1"))
	})
}

func TestThrottleIsKept(t *testing.T) {
	t.Setenv("SBATCH_ARRAY_INX", "0-99%7")
	for words, want := range map[string]string{
		"": "%7", "--array=%2": "%2", "--array=1-500%2": "%2", "--array 0-9%2": "%2", "--arr=%2": "%2", "-a%2": "%2", "-a %3 -a %2": "%2",
	} {
		onMock(t, func(t *testing.T, s site) {
			s.submit(3, append(strings.Fields(words), "--account=a")...)
			require.Regexp(t, `\.log --array=0-2`+want+` --account=a$`, s.read("calls"), words)
		})
	}
	for _, word := range []string{"--array=0-9", "--array", "-a%x", "--wrap=true", "--test-only"} {
		_, err := ParseOptions([]string{word})
		require.Error(t, err, word)
	}
}

func TestArrayShrinksToTheLimitsOfTheSite(t *testing.T) {
	for _, c := range []struct{ limit, value, done string }{
		{"MOCK_MAX_ARRAY_SIZE", "5", "0 1 2 3 4"},
		{"MOCK_MAX_ARRAY_SIZE", "4", "0,3 1,4 2"},
		{"MOCK_MAX_ARRAY_SIZE", "0", "0,1,2,3,4"},
		{"MOCK_MAX_SUBMIT", "2", "0,2,4 1,3"},
	} {
		t.Run(c.limit+"="+c.value, func(t *testing.T) {
			t.Setenv(c.limit, c.value)
			t.Setenv("SLURM_ARRAY_TASK_ID", "9") // the submitter may itself be a task
			onMock(t, func(t *testing.T, s site) {
				s.submit(5)
				require.Equal(t, strings.Fields(c.done), strings.Fields(s.read("done")))
			})
		})
	}
}

func TestPointMayAppearAfterItsJobHasEnded(t *testing.T) {
	t.Setenv("MOCK_MAX_ARRAY_SIZE", "3")
	onMock(t, func(t *testing.T, s site) {
		job := s.submit(5) // the tasks have 0,3 and 1,4 and 2
		s.write("local/1/1", "TIMEOUT")
		s.write("local/1/2", "FAILED")
		require.False(t, s.arrives(job, 2, time.Second), "its task failed")
		require.True(t, s.arrives(job, 0, time.Minute))
		require.True(t, s.arrives(job, 1, time.Second), "its task may have failed at the next point")
		require.False(t, s.arrives(job, 3, time.Hour))
		require.False(t, s.arrives(job, 4, time.Second), "all the points share one wait")

		forgotten := s.submit(1)
		require.NoError(t, os.RemoveAll(filepath.Join(s.dir, "local/2")))
		require.True(t, s.arrives(forgotten, 0, time.Minute))
		require.False(t, s.arrives(forgotten, 0, time.Hour))
	})
}

func TestJobOutlastsSuspensionAndAShortOutage(t *testing.T) {
	onMock(t, func(t *testing.T, s site) {
		job := s.submit(1)
		s.write("local/1/0", "SUSPENDED")
		require.True(t, s.arrives(job, 0, 2*lateTime))
		s.write("down", "")
		require.True(t, s.arrives(job, 0, outageTime/2))
		require.ErrorContains(t, job.Await(t.Context(), 0, func() bool { return false }), "Unable to contact slurm controller")
	})
}

func TestStoppedRunSubmitsNothing(t *testing.T) {
	onMock(t, func(t *testing.T, s site) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := Array{Points: []int{0}}.Submit(ctx)
		require.ErrorIs(t, err, context.Canceled)
		require.NoFileExists(t, filepath.Join(s.dir, "calls"))
	})
}
