//go:build !noasm

package kernel

// Every arm64 processor that Go runs on has NEON.
func supportedAssembly() []*Set { return []*Set{{Name: "neon", Width: 4, simd: assemblyNEON()}} }
