//go:build (amd64 || arm64) && !noasm

package kernel

// Prefetch starts to bring so many lines of 64 bytes into the cache. It reads nothing, so any address will do.
//
//go:noescape
func Prefetch(start *byte, lines int)
