//go:build !amd64 || noasm

package kernel

func supportedAssembly() []*Set { return nil }
