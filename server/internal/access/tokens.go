package access

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"unicode"
)

const minTokenLength = 16

// tokens is keyed by hash, so that the time a look-up takes tells nothing about any token.
type tokens map[[sha256.Size]byte]Rights

// readTokens reads lines of the form "TOKEN stream,watch". Its errors never quote the file, which is secret.
func readTokens(path string) (tokens, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	known := tokens{}
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n") {
		words := strings.FieldsFunc(line, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		for w, word := range words {
			if word[0] == '#' {
				words = words[:w]
				break
			}
		}
		if len(words) == 0 {
			continue
		}
		if len(words) == 1 || len(words[0]) < minTokenLength {
			return nil, fmt.Errorf("%s line %d: want a token of at least %d characters, then its rights", path, i+1, minTokenLength)
		}
		for w, word := range words[1:] {
			right, ok := rightNames[strings.ToLower(word)]
			if !ok {
				return nil, fmt.Errorf("%s line %d: word %d is not stream, watch or admin", path, i+1, w+2)
			}
			known[sha256.Sum256([]byte(words[0]))] |= right
		}
	}
	if len(known) == 0 {
		return nil, fmt.Errorf("%s holds no token", path)
	}
	return known, nil
}

// rights looks up an Authorization header. Browsers can prompt only for Basic, whose password is then the token.
func (t tokens) rights(authorization string) Rights {
	scheme, token, _ := strings.Cut(authorization, " ")
	switch strings.ToLower(scheme) {
	case "bearer":
	case "basic":
		pair, _ := base64.StdEncoding.DecodeString(token)
		_, token, _ = strings.Cut(string(pair), ":")
	default:
		return 0
	}
	return t[sha256.Sum256([]byte(strings.TrimSpace(token)))]
}
