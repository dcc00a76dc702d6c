package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/refract-mc/refract/internal/outfile"
)

// echoWindow is the time within which a second signal is a copy of the first. A wrapper such as
// timeout(1) or our supervisor passes on a signal that the whole process group gets as well.
const echoWindow = 250 * time.Millisecond

// stopSignals returns the channel of the signals that ask a run to stop.
func stopSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup, which Notify would undo
		signal.Notify(signals, syscall.SIGHUP)
	}
	return signals
}

// stopOnSignal stops the run at a first signal, and ends the process if the user insists.
func stopOnSignal(stop context.CancelCauseFunc) {
	signals := stopSignals()
	inBackground(stop, func() {
		<-signals
		first := time.Now()
		stop(errInterrupted)
		for s := range signals {
			// A closed terminal sends SIGHUP through the shell, and again when the shell has gone.
			if s != syscall.SIGHUP && time.Since(first) > echoWindow {
				outfile.Abandon()
				os.Exit(exitInterrupted)
			}
		}
	})
}
