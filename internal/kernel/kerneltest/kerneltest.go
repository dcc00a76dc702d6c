// Package kerneltest measures sweeps against the memory bandwidth of the machine.
package kerneltest

import (
	"testing"
	"time"

	"github.com/refract-mc/refract/internal/kernel"
	"github.com/refract-mc/refract/internal/pages"
)

// Bandwidth benchmarks a sweep that must read or write so many bytes. It takes turns with a plain
// copy loop that moves as many, on all cores, and reports the sweep's bytes per second as a share
// of the loop's. The quickest turn of each counts, so that other processes matter less.
func Bandwidth(b *testing.B, bytes, entries int, sweep func()) {
	n := bytes / 16
	from, to := pages.Make[float64](n), pages.Make[float64](n)
	kernel.Fill(from, 1)
	copyLoop := func() { kernel.For(n, kernel.Grain, func(lo, hi int) { copy(to[lo:hi], from[lo:hi]) }) }
	copyLoop()

	timed := func(f func()) time.Duration {
		start := time.Now()
		f()
		return time.Since(start)
	}
	sweeping, copying := time.Hour, time.Hour
	for b.Loop() {
		sweeping = min(sweeping, timed(sweep))
		b.StopTimer()
		copying = min(copying, timed(copyLoop))
		b.StartTimer()
	}
	b.ReportMetric(float64(bytes)/float64(sweeping), "GB/s")
	b.ReportMetric(float64(bytes)/float64(copying), "copy-GB/s")
	b.ReportMetric(100*float64(copying)/float64(sweeping), "%copy")
	b.ReportMetric(float64(sweeping)/float64(entries), "ns/entry")
}
