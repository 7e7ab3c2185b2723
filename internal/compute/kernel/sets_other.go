//go:build !(amd64 || arm64) || noasm

package kernel

func supportedAssembly() []*Set { return nil }
