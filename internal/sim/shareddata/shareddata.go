// Package shareddata finds the third-party data that some tests and benchmarks read.
// It may not be passed on, so it lives outside the repository: in $SKELWATCH_SHARED,
// or else in a folder named shared beside the checkout.
package shareddata

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// Find returns the place of name, such as "data/HR-Avenue.zip", or an error when it is absent.
func Find(name string) (string, error) {
	root := os.Getenv("SKELWATCH_SHARED")
	if root == "" {
		checkout, err := findCheckout()
		if err != nil {
			return "", err
		}
		root = filepath.Join(checkout, "..", "shared")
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

// findCheckout returns the nearest folder, from the working one upwards, that holds a go.mod.
func findCheckout() (string, error) {
	folder, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder, nil
		}
	}
	return "", errors.New("SKELWATCH_SHARED is not set, and this is not a checkout")
}
