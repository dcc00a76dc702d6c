package cli

import (
	"runtime/debug"
	"strings"
)

// version names the release and the commit, from what the Go toolchain stamped into the binary.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	text := strings.Trim(info.Main.Version, "()")
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			text += " (commit " + setting.Value[:min(len(setting.Value), 12)] + ")"
		}
	}
	return text
}
