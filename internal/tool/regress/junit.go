package regress

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/refract-mc/refract/internal/report"
)

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr,omitempty"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a report with a suite for each run, and a test for each outcome.
func WriteJUnit(w io.Writer, runs []Run) error {
	document := junitReport{junitCounts: countsOf(runs...)}
	seen := map[[2]string]int{} // readers merge tests of one class and name, which can hide a failure
	for _, run := range runs {
		suite := junitSuite{Name: run.String(), junitCounts: countsOf(run)}
		for _, o := range run.Outcomes {
			c := junitCase{Name: o.Name, Class: suite.Name}
			key := [2]string{c.Class, c.Name}
			seen[key]++
			if seen[key] > 1 {
				c.Name += fmt.Sprintf(" #%d", seen[key])
			}
			if o.Record != nil {
				c.Time = seconds(o.Record.CheckSeconds)
			}
			switch o.Verdict {
			case report.Fail:
				c.Failure = &junitMessage{o.Reason, o.Reason}
			case report.Skipped:
				c.Skipped = &junitMessage{Message: o.Reason}
			}
			suite.Cases = append(suite.Cases, c)
		}
		document.Suites = append(document.Suites, suite)
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func countsOf(runs ...Run) junitCounts {
	total, time := Count(runs), 0.0
	for _, run := range runs {
		time += run.Seconds
	}
	return junitCounts{total.Passed + total.Failed + total.Skipped + total.Recorded, total.Failed, total.Skipped, seconds(time)}
}

func seconds(s float64) string { return fmt.Sprintf("%.3f", s) }
