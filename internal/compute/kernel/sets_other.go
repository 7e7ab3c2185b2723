//go:build !(amd64 || arm64) || noasm

package kernel

func supportedAssembly() []*Set { return nil }

// Prefetch does nothing in plain Go.
func Prefetch(*byte, int) {}
