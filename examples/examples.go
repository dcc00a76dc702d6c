// Package examples holds the models that "refract example" writes out.
//
// A model NAME.pm, NAME.sm or NAME.nm opens with a one-line summary. Its properties are in
// MODEL.props, and the switches that it needs, if any, in MODEL.args.
package examples

import "embed"

// Files are the models and their companions.
//
//go:embed *.pm *.sm *.nm *.props *.args
var Files embed.FS
