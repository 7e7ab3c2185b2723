package posefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/valyala/fastjson"
)

// Limits on one frame or person in a JSON file.
const (
	maxValueBytes = 8 << 20
	maxDepth      = 32
)

// jsonStream steps through a JSON text of any size, and cuts out the values that are small enough to parse.
// It waits for no more input than the value in hand.
type jsonStream struct {
	source io.Reader
	buffer []byte
	// at is the first byte of buffer not consumed, and dropped counts the bytes before buffer.
	at      int
	dropped int64
	err     error
	parser  fastjson.Parser
}

func (s *jsonStream) reset(source io.Reader) {
	s.source, s.buffer, s.at, s.dropped, s.err = source, s.buffer[:0], 0, 0, nil
}

// fill reads more, keeping what is not consumed. It sets s.err when there is no more.
func (s *jsonStream) fill() bool {
	if len(s.buffer) == cap(s.buffer) {
		kept := s.buffer[s.at:]
		if len(kept) > maxValueBytes {
			s.err = fmt.Errorf("one frame or person takes more than %d MB, which is the limit", maxValueBytes>>20)
			return false
		}
		if size := 2*len(kept) + 32<<10; size > cap(s.buffer) {
			s.buffer = make([]byte, 0, size)
		}
		s.buffer, s.at, s.dropped = append(s.buffer[:0], kept...), 0, s.dropped+int64(s.at)
	}
	for n := 0; s.err == nil; {
		if n, s.err = s.source.Read(s.buffer[len(s.buffer):cap(s.buffer)]); n > 0 {
			s.buffer = s.buffer[:len(s.buffer)+n]
			return true
		}
	}
	return false
}

// peek returns the next byte that is not white space, and false at the end.
func (s *jsonStream) peek() (byte, bool) {
	for ; s.at < len(s.buffer) || s.fill(); s.at++ {
		if c := s.buffer[s.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c, true
		}
	}
	return 0, false
}

// accept consumes c if it comes next.
func (s *jsonStream) accept(c byte) bool {
	next, ok := s.peek()
	if ok && next == c {
		s.at++
	}
	return ok && next == c
}

// failure says where the text stops being what was wanted.
func (s *jsonStream) failure(want string) error {
	switch next, ok := s.peek(); {
	case ok && want != "":
		return fmt.Errorf("byte %d: not valid JSON of this format: %q where %s should be", s.dropped+int64(s.at), next, want)
	case errors.Is(s.err, io.EOF):
		return fmt.Errorf("the JSON is cut short at byte %d", s.dropped+int64(len(s.buffer)))
	}
	return fmt.Errorf("byte %d: %w", s.dropped+int64(s.at), s.err)
}

// each calls item for each element of the array or member of the object that comes next. brackets is "[]" or "{}".
func (s *jsonStream) each(brackets string, item func() error) error {
	if !s.accept(brackets[0]) {
		return s.failure(brackets[:1])
	}
	for !s.accept(brackets[1]) {
		if err := item(); err != nil {
			return err
		}
		if next, _ := s.peek(); next != brackets[1] && !s.accept(',') {
			return s.failure(", or " + brackets[1:])
		}
	}
	return nil
}

// members calls member with each key of the object that comes next. It must consume the key's value.
func (s *jsonStream) members(member func(key string) error) error {
	return s.each("{}", func() error {
		if next, _ := s.peek(); next != '"' {
			return s.failure("a key")
		}
		key, err := s.value()
		if err != nil {
			return err
		}
		if name := string(key.GetStringBytes()); s.accept(':') {
			return member(name)
		}
		return s.failure(":")
	})
}

var structural = [256]bool{'"': true, '\\': true, '[': true, ']': true, '{': true, '}': true}

// value parses the value that comes next. It is valid until the next is parsed.
func (s *jsonStream) value() (*fastjson.Value, error) {
	first, _ := s.peek()
	plain := !structural[first]
	depth, quoted := 0, false
	for n := 0; s.at+n < len(s.buffer) || s.fill(); {
		text := s.buffer[s.at:]
		if plain {
			if end := bytes.IndexAny(text[n:], ",]}"); end >= 0 {
				return s.parse(n + end)
			}
			n = len(text)
		}
		for ; n < len(text); n++ {
			if !structural[text[n]] {
				continue
			}
			switch c := text[n]; {
			case c == '"':
				quoted = !quoted
			case c == '\\':
				n++
			case quoted:
			case c == '[' || c == '{':
				if depth++; depth > maxDepth {
					return nil, fmt.Errorf(
						"byte %d: the JSON is nested more than %d deep, which is the limit",
						s.dropped+int64(s.at+n),
						maxDepth,
					)
				}
			default:
				depth--
			}
			if depth <= 0 && !quoted {
				return s.parse(min(n+1, len(text)))
			}
		}
	}
	return nil, s.failure("")
}

// line returns the next line, and false when there is none.
func (s *jsonStream) line() ([]byte, bool) {
	n := 0
	for s.at+n < len(s.buffer) || s.fill() {
		if end := bytes.IndexByte(s.buffer[s.at+n:], '\n'); end >= 0 {
			s.at += n + end + 1
			return s.buffer[s.at-n-end-1 : s.at], true
		}
		n = len(s.buffer) - s.at
	}
	s.at += n
	return s.buffer[s.at-n:], n > 0 && errors.Is(s.err, io.EOF)
}

func (s *jsonStream) parse(n int) (*fastjson.Value, error) {
	v, err := s.parseText(s.buffer[s.at : s.at+n])
	if err != nil {
		return nil, fmt.Errorf("byte %d: %w", s.dropped+int64(s.at), err)
	}
	s.at += n
	return v, nil
}

func (s *jsonStream) parseText(text []byte) (*fastjson.Value, error) {
	v, err := s.parser.ParseBytes(text)
	if err != nil {
		// Python writes Infinity, which the parser knows as Inf.
		v, err = s.parser.ParseBytes(bytes.ReplaceAll(text, []byte("Infinity"), []byte("Inf")))
	}
	if err != nil {
		// The parser's message starts with each level that it was in; the cause comes last.
		return nil, fmt.Errorf("not valid JSON: %.160s", parserLevels.ReplaceAllString(err.Error(), ""))
	}
	return v, nil
}

var parserLevels = regexp.MustCompile(`cannot parse (JSON|object|array)( value)?: `)
