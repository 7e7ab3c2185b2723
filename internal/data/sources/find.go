package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// match is a file that a pattern found.
type match struct {
	path string
	// groups are the pattern's, without the whole match.
	groups []string
}

// find returns the files whose path within a clone, written with slashes, matches a pattern. They are sorted by path.
func find(clone string, pattern *regexp.Regexp) ([]match, error) {
	var matches []match
	err := fs.WalkDir(os.DirFS(clone), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if groups := pattern.FindStringSubmatch(name); groups != nil {
			matches = append(matches, match{filepath.Join(clone, name), groups[1:]})
		}
		return nil
	})
	return matches, err
}
