package access

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const minTokenLength = 16

// tokens is keyed by hash, so that the time a look-up takes tells nothing about any token.
type tokens map[[sha256.Size]byte]*Caller

var lineBreakPattern = regexp.MustCompile(`\r\n?|\n`)

// wordPattern matches a word of the token file. Commas and spaces separate words, except in a quoted camera id.
var wordPattern = regexp.MustCompile(`(?i)camera="(?:[^"\\]|\\.)*"|[^,\s\pZ]+`)

// readTokens reads lines of the form "TOKEN stream,watch camera=ID". Its errors never quote the file, which is secret.
func readTokens(path string) (tokens, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	known := tokens{}
	for i, line := range lineBreakPattern.Split(strings.TrimPrefix(string(text), "\uFEFF"), -1) {
		if err := known.addLine(line); err != nil {
			return nil, fmt.Errorf("%s line %d: %w", path, i+1, err)
		}
	}
	return known, nil
}

func (t tokens) addLine(line string) error {
	words := wordPattern.FindAllString(line, -1)
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
		words = words[:comment]
	}
	if len(words) == 0 {
		return nil
	}
	caller, err := parseGrant(words[1:])
	if err != nil {
		return err
	}
	if caller.rights == 0 || len(words[0]) < minTokenLength {
		return fmt.Errorf("want a token of at least %d characters, then its rights", minTokenLength)
	}
	hash := sha256.Sum256([]byte(words[0]))
	if earlier := t[hash]; earlier != nil {
		if !slices.Equal(earlier.cameras, caller.cameras) {
			return errors.New("an earlier line has the same token with other cameras")
		}
		caller.rights |= earlier.rights
	}
	t[hash] = caller
	return nil
}

// parseGrant reads the words that follow a token.
func parseGrant(words []string) (*Caller, error) {
	caller := &Caller{}
	for i, word := range words {
		position := i + 2
		if key, id, _ := strings.Cut(word, "="); strings.EqualFold(key, "camera") {
			if strings.HasPrefix(id, `"`) {
				// Unquote returns the empty string for a quote that is not closed.
				id, _ = strconv.Unquote(id)
			}
			if id == "" {
				return nil, fmt.Errorf(`word %d: want camera=ID or camera="AN ID"`, position)
			}
			caller.cameras = append(caller.cameras, id)
			continue
		}
		bit := slices.Index(rightNames, strings.ToLower(word))
		if bit < 0 {
			return nil, fmt.Errorf("word %d is not %s or camera=ID", position, strings.Join(rightNames, ", "))
		}
		caller.rights |= 1 << bit
	}
	if caller.rights&Admin != 0 {
		caller.rights |= Respond
	}
	slices.Sort(caller.cameras)
	return caller, nil
}

// inherit carries over the callers whose tokens are unchanged, so that their calls go on, and starts the others.
func (t tokens) inherit(previous tokens) {
	for hash, caller := range t {
		if before := previous[hash]; before != nil && before.sameGrant(caller) {
			t[hash] = before
		} else {
			caller.valid, caller.revoke = context.WithCancelCause(context.Background())
		}
	}
}

// revokeReplaced ends the calls of every token that next lacks or grants something else.
func (t tokens) revokeReplaced(next tokens) {
	for hash, caller := range t {
		switch next[hash] {
		case caller:
		case nil:
			caller.revoke(errRemoved)
		default:
			caller.revoke(errChanged)
		}
	}
}

// lookUp returns the caller of an Authorization header, or nil.
// Browsers can prompt only for Basic authentication, whose password is then the token.
func (t tokens) lookUp(authorization string) *Caller {
	scheme, token, _ := strings.Cut(authorization, " ")
	switch strings.ToLower(scheme) {
	case "bearer":
	case "basic":
		pair, _ := base64.StdEncoding.DecodeString(token)
		_, token, _ = strings.Cut(string(pair), ":")
	default:
		return nil
	}
	return t[sha256.Sum256([]byte(strings.TrimSpace(token)))]
}
