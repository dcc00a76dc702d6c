package timed

import (
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a job object.
type group windows.Handle

func start(cmd *exec.Cmd) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		group(job).close()
		return 0, err
	}
	// Joining fails only for a process that has already ended.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return group(job), nil
}

func (g group) kill() { _ = windows.TerminateJobObject(windows.Handle(g), 1) }

func (g group) close() {
	g.kill()
	_ = windows.CloseHandle(windows.Handle(g))
}

// peakBytes is committed memory, which is what a job accounts for.
func (g group) peakBytes(*os.ProcessState) int64 {
	info := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	_ = windows.QueryInformationJobObject(windows.Handle(g), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)), nil)
	return int64(info.PeakProcessMemoryUsed)
}
