package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// status says how a configuration did on a case. Only a solved case can be won.
type status string

const (
	solved    status = "solved"
	notRun    status = "not run"
	timedOut  status = "timeout"
	failed    status = "error"
	wrong     status = "wrong"
	disagrees status = "disagrees"
)

// outcome sums up the runs of one configuration on one case.
type outcome struct {
	status         status
	detail         string // why it is not solved
	answers        []string
	mean, variance float64 // of the seconds
	peakBytes      int64
}

func summarize(runs []Run) outcome {
	if len(runs) == 0 {
		return outcome{status: notRun}
	}
	o := outcome{status: solved}
	var seconds []float64
	for _, run := range runs {
		switch {
		case run.TimedOut:
			return outcome{status: timedOut, detail: fmt.Sprintf("no answer after %v s", run.Seconds)}
		case run.Error != "":
			return outcome{status: failed, detail: run.Error}
		}
		seconds, o.answers = append(seconds, run.Seconds), append(o.answers, run.Answer)
		o.peakBytes = max(o.peakBytes, run.PeakBytes)
	}
	o.mean, o.variance = stat.MeanVariance(seconds, nil)
	return o
}

// outcomes returns the outcome of each configuration on a case, with the answers judged.
func (r *Results) outcomes(c PlannedCase) []outcome {
	all := make([]outcome, len(r.Plan.Configurations))
	for k, configuration := range r.Plan.Configurations {
		all[k] = summarize(r.runsOf(c, configuration))
	}
	expected, verdict, source := c.Expected, wrong, "expected "
	if expected == nil {
		expected, verdict, source = majority(all, r.Plan.Tolerance), disagrees, "the majority says "
	}
	for k := range all {
		o := &all[k]
		if o.status == solved && expected == nil {
			o.status, o.detail = disagrees, strings.Join(slices.Compact(slices.Clone(o.answers)), ", ")+"; no answer has a majority"
		} else if answer, found := o.deviation(expected, r.Plan.Tolerance); found {
			o.status, o.detail = verdict, answer+"; "+source+strings.Join(expected, " to ")
		}
	}
	return all
}

// deviation returns the first answer that is not as expected.
func (o outcome) deviation(expected []string, tolerance float64) (answer string, found bool) {
	for _, answer := range o.answers {
		if !agrees(answer, expected, tolerance) {
			return answer, true
		}
	}
	return "", false
}

// majority returns the answer that most configurations give in every run,
// or nil unless they are more than half of those that answer.
func majority(all []outcome, tolerance float64) []string {
	voters := slices.DeleteFunc(slices.Clone(all), func(o outcome) bool { return o.status != solved })
	var best []string
	most := len(voters) / 2
	for _, candidate := range voters {
		votes := 0
		for _, voter := range voters {
			if _, found := voter.deviation(candidate.answers[:1], tolerance); !found {
				votes++
			}
		}
		if votes > most {
			best, most = candidate.answers[:1], votes
		}
	}
	return best
}

const (
	// leastLead is a share of the time that code layout alone can gain or lose, however often it is measured.
	leastLead = 0.02
	// singleRunLead stands in for the noise where there is no variance to go by.
	singleRunLead = 0.10
	confidence    = 0.95
)

// beats reports whether o is solved, and faster than other beyond the noise (by Welch's t-test).
func (o outcome) beats(other outcome) bool {
	if o.status != solved || other.status != solved {
		return o.status == solved && other.status != notRun
	}
	lead := other.mean - o.mean
	n, m := float64(len(o.answers)), float64(len(other.answers))
	if n < 2 || m < 2 {
		return lead > singleRunLead*o.mean
	}
	if lead <= leastLead*o.mean {
		return false
	}
	a, b := o.variance/n, other.variance/m
	if a+b == 0 {
		return true
	}
	t := distuv.StudentsT{Sigma: 1, Nu: (a + b) * (a + b) / (a*a/(n-1) + b*b/(m-1))}
	return t.Survival(lead/math.Sqrt(a+b)) < (1-confidence)/2
}

// leaders returns the fastest solved configuration, followed by those it does not beat.
func leaders(all []outcome) []int {
	fastest := -1
	for k, o := range all {
		if o.status == solved && (fastest < 0 || o.mean < all[fastest].mean) {
			fastest = k
		}
	}
	if fastest < 0 {
		return nil
	}
	tied := []int{fastest}
	for k, o := range all {
		if k != fastest && o.status == solved && !all[fastest].beats(o) {
			tied = append(tied, k)
		}
	}
	return tied
}
