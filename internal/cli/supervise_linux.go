package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"github.com/refract-mc/refract/internal/pages"
)

// stderrVariable tells a supervised process which descriptor is the user's stderr.
const stderrVariable = "REFRACT_SUPERVISED_STDERR"

// refusedMemory matches the runtime's last words when the system gives it no more. Its collector
// does not check every request, and then faults; a fault in our own code would start with "panic".
const refusedMemory = `out of memory|cannot allocate memory|errno=12|^SIGSEGV`

// supervise runs work, and returns its exit code.
//
// Under ulimit -v or -d an allocation can fail. Go's runtime then dumps every stack and exits with 2,
// which is our code for a failed test, and no recover can catch that. So under such a limit the work
// is done by a child whose descriptor 2, on which only the runtime writes, is read here.
func supervise(work func() int) int {
	allowance, limited := pages.Allowance()
	if !limited {
		return work()
	}
	if descriptor, err := strconv.Atoi(os.Getenv(stderrVariable)); err == nil {
		_ = os.Unsetenv(stderrVariable) // the name is valid
		syscall.CloseOnExec(descriptor)
		runtimeStderr = os.Stderr
		os.Stderr = os.NewFile(uintptr(descriptor), "/dev/stderr")
		debug.SetMemoryLimit(min(allowance, debug.SetMemoryLimit(-1)))
		return work()
	}

	var dump strings.Builder
	code, err := runChild(&dump)
	if err == nil && regexp.MustCompile(refusedMemory).MatchString(dump.String()) {
		err = fmt.Errorf("out of memory: ulimit leaves about %d MiB for the run", allowance>>20)
	}
	if err != nil {
		fmt.Fprint(errorStream(os.Args[1:], os.Stdout, os.Stderr), describe(err))
		return exitError
	}
	fmt.Fprint(os.Stderr, dump.String())
	return code
}

// runtimeStderr keeps the collector from closing descriptor 2.
var runtimeStderr *os.File //nolint:unused // only held

// runChild runs this command line again. The signals that stop a run are passed on.
func runChild(dump io.Writer) (code int, err error) {
	program, err := os.Executable()
	if err != nil {
		return 0, err
	}
	stderr, err := syscall.Dup(syscall.Stderr) // inherited, as it is not closed on exec
	if err != nil {
		return 0, err
	}
	child := &exec.Cmd{
		Path: program, Args: os.Args, Env: append(os.Environ(), stderrVariable+"="+strconv.Itoa(stderr)),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: dump, SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	}
	runtime.LockOSThread() // the child dies with the thread that starts it
	signals := stopSignals()
	if err := child.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = child.Process.Signal(s) // it may have ended
		}
	}()
	err = child.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal()), nil
		}
		return exit.ExitCode(), nil
	}
	return 0, err
}
