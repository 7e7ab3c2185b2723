// Package version says which build of skelwatch is running.
package version

import "runtime/debug"

// String returns the module version that the Go toolchain stamped into the program.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
