package main

import (
	"bufio"
	"slices"
	"strings"
	"testing"
)

// A block of two instructions runs before and after the marks. Between them, it runs twice, and once on another thread.
const exampleTrace = `IN: main.loop
0x00011000:  d1000400  sub x0, x0, #1
0x00011004:  b5ffffe0  cbnz x0, #0x11000

Trace 0: 0x7f0000000100 [00000001/0000000000011000/00000001/00000200] main.loop
Trace 0: 0x7f0000000200 [00000001/0000000000012000/00000001/00000200] main.start
Trace 0: 0x7f0000000100 [00000001/0000000000011000/00000001/00000200] main.loop
Trace 1: 0x7f0000000100 [00000001/0000000000011000/00000001/00000200] main.loop
Trace 0: 0x7f0000000100 [00000001/0000000000011000/00000001/00000200] main.loop
Trace 0: 0x7f0000000300 [00000001/0000000000013000/00000001/00000200] main.stop
Trace 0: 0x7f0000000100 [00000001/0000000000011000/00000001/00000200] main.loop
`

func TestOnlyTheMarkedThreadAndStretchAreCounted(t *testing.T) {
	counts, err := countBetweenMarks(bufio.NewScanner(strings.NewReader(exampleTrace)))
	if err != nil || !slices.Equal(counts, []int{4}) {
		t.Errorf("got %v and the error %v, want [4]", counts, err)
	}
}

func TestABlockOfUnknownSizeIsAnError(t *testing.T) {
	_, withoutListing, _ := strings.Cut(exampleTrace, "\n\n")
	if counts, err := countBetweenMarks(bufio.NewScanner(strings.NewReader(withoutListing))); err == nil {
		t.Errorf("got %v and no error", counts)
	}
}
