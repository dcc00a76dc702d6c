package dd

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// A callChain is the top of a stack: enough of it to get out of this package.
type callChain [6]uintptr

// A siteID numbers a callChain. Resolving one is slow, and waits until a report needs it.
type siteID uint32

func (t *tracker) site() siteID {
	var chain callChain
	runtime.Callers(4, chain[:]) // Callers, site, a track method and its caller are all ours
	id, known := t.siteIDs[chain]
	if !known {
		id = siteID(len(t.sites))
		t.sites, t.siteIDs[chain] = append(t.sites, chain), id
	}
	return id
}

func (t *tracker) describe(site siteID) string { return describeCaller(t.sites[site][:]) }

func stack() []uintptr {
	pcs := make([]uintptr, 128)
	return pcs[:runtime.Callers(2, pcs)]
}

// clientFrames returns the frames that lie outside this package and the runtime. It goes by file,
// since an inlined closure takes its caller's name.
func clientFrames(pcs []uintptr) []runtime.Frame {
	_, thisFile, _, _ := runtime.Caller(0)
	var client []runtime.Frame
	for frames, more := runtime.CallersFrames(pcs), true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		ours := path.Dir(f.File) == path.Dir(thisFile) && !strings.HasSuffix(f.File, "_test.go")
		if f.Function != "" && !ours && !strings.HasPrefix(f.Function, "runtime.") {
			client = append(client, f)
		}
	}
	return client
}

// describeCaller names the line that called into this package, as "folder/file.go:line (function)".
func describeCaller(pcs []uintptr) string {
	frames := clientFrames(pcs)
	if len(frames) == 0 {
		return "an unknown line"
	}
	f := frames[0]
	return fmt.Sprintf("%s/%s:%d (%s)", path.Base(path.Dir(f.File)), path.Base(f.File), f.Line, path.Base(f.Function))
}
