package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

const (
	refreshInterval = 100 * time.Millisecond
	progressDelay   = 500 * time.Millisecond // a shorter silence needs no explanation
)

// console buffers the log, and keeps a line of progress below it on a terminal.
// It is safe for concurrent use, and drops what is written after it is closed.
type console struct {
	mu        sync.Mutex
	log       *bufio.Writer
	terminal  *os.File // nil if stderr is none
	progress  string
	shown     bool
	lastWrite time.Time
	closed    bool
}

func newConsole(log, stderr io.Writer) *console {
	c := &console{log: bufio.NewWriter(log), lastWrite: time.Now()}
	if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		c.terminal = file
	}
	return c
}

// keepFresh refreshes the screen until the console is closed.
func (c *console) keepFresh() {
	for c.refresh() {
		time.Sleep(refreshInterval)
	}
}

// Write adds to the log, which makes the line of progress out of date.
func (c *console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return len(data), nil
	}
	c.erase()
	c.progress, c.lastWrite = "", time.Now()
	return c.log.Write(data)
}

func (c *console) progressf(format string, args ...any) {
	if c.terminal != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.progress = fmt.Sprintf(format, args...)
	}
}

// refresh brings the screen up to date, and reports whether the console is still open.
func (c *console) refresh() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false
	}
	_ = c.log.Flush() // a watchedWriter reports the failure
	if c.progress != "" && time.Since(c.lastWrite) > progressDelay {
		line := []rune(c.progress)
		if width, _, err := term.GetSize(int(c.terminal.Fd())); err == nil && width > 0 {
			line = line[:min(len(line), width-1)] // a line that wraps cannot be erased
		}
		fmt.Fprint(c.terminal, "\r", string(line), "\x1b[K")
		c.shown = true
	}
	return true
}

func (c *console) erase() {
	if c.shown {
		fmt.Fprint(c.terminal, "\r\x1b[K")
		c.shown = false
	}
}

// flush writes out the log, and clears the line of progress.
func (c *console) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.progress = ""
	_ = c.log.Flush() // as in refresh
}

func (c *console) close() {
	c.flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
}
