// Package regress tests results against the RESULT comments of property files.
//
// Judge compares one result with its comment. The rest of the package serves "refract test": it
// finds cases by PRISM's naming conventions, runs each as a process of its own, so that a crash or
// a timeout costs one case, and reports them as text or JUnit, or records their results.
package regress

import (
	"regexp"
	"strings"
	"sync"
)

// expectation is one "RESULT (N=3,p=0.5): value" in a comment.
type expectation struct {
	where [][2]string // names and values; all must match
	value string
	proof [2]string // if it has the proofMark: the intervals of the least and the greatest value
	span  [2]int    // of the value and its mark, in the text that was searched
	start int       // of the whole
}

var expectationPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`RESULT[ \t]*(?:\(([^)\n]*)\))?[ \t]*:[ \t]*(\S+)` +
		`([ \t]+\(` + proofMark + `(?:: from (\S+) to (\S+))?\))?`)
})

// expectations lists those in a text. The first that matches counts.
func expectations(text string) []expectation {
	var list []expectation
	for _, at := range expectationPattern().FindAllStringSubmatchIndex(text, -1) {
		e := expectation{value: text[at[4]:at[5]], span: [2]int{at[4], at[1]}, start: at[0]}
		if at[8] >= 0 {
			e.proof = [2]string{text[at[8]:at[9]], text[at[10]:at[11]]}
		} else if at[6] >= 0 {
			e.proof = [2]string{e.value, e.value}
		}
		if at[2] >= 0 {
			for item := range strings.SplitSeq(text[at[2]:at[3]], ",") {
				if name, value, _ := strings.Cut(item, "="); strings.TrimSpace(name) != "" {
					e.where = append(e.where, [2]string{strings.TrimSpace(name), strings.TrimSpace(value)})
				}
			}
		}
		list = append(list, e)
	}
	return list
}
