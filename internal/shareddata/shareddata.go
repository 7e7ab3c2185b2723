// Package shareddata finds the third-party data that some tests and benchmarks read.
// It may not be passed on, so it lives outside the repository: in $SKELWATCH_SHARED,
// or else in a folder named shared beside the checkout.
package shareddata

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Find returns the place of name, such as "data/HR-Avenue.zip", or an error when it is absent.
func Find(name string) (string, error) {
	root := os.Getenv("SKELWATCH_SHARED")
	if root == "" {
		_, source, _, _ := runtime.Caller(0)
		root = filepath.Join(filepath.Dir(source), "..", "..", "..", "shared")
	}
	path := filepath.Join(root, filepath.FromSlash(name))
	_, err := os.Stat(path)
	return path, err
}

// Path is Find for tests, which it skips when name is absent.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path, err := Find(name)
	if err != nil {
		tb.Skipf("needs third-party data, which is not part of the repository: %v", err)
	}
	return path
}
