package main

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
)

// countBetweenMarks returns the number of instructions from each call of main.start to the next of main.stop,
// on the thread that made the call.
//
// qemu lists a block's instructions when it translates it, in a line each after "IN:". Each time that a block runs,
// it writes "Trace THREAD: HOST [BASE/ADDRESS/FLAGS/CFLAGS] FUNCTION".
func countBetweenMarks(trace *bufio.Scanner) ([]int, error) {
	var counts []int
	sizes := map[uint64]int{} // of the blocks, by address
	var listed uint64         // the block that is being listed, or 0 before its first instruction
	counting := ""            // the thread that is between marks
	for trace.Scan() {
		line := trace.Text()
		switch {
		case strings.HasPrefix(line, "IN:"):
			listed = 0
		case strings.HasPrefix(line, "0x"):
			if listed == 0 {
				address, _, _ := strings.Cut(line[2:], ":")
				listed, _ = strconv.ParseUint(address, 16, 64)
				sizes[listed] = 0
			}
			sizes[listed]++
		case strings.HasSuffix(line, "] main.start"):
			counting, _, _ = strings.Cut(line, " 0x")
			counts = append(counts, 0)
		case strings.HasSuffix(line, "] main.stop"):
			counting = ""
		case counting != "" && strings.HasPrefix(line, counting):
			size := sizes[blockAddress(line)]
			if size == 0 {
				return nil, fmt.Errorf("qemu did not list the instructions of the block in %q", line)
			}
			counts[len(counts)-1] += size
		}
	}
	return counts, trace.Err()
}

// blockAddress returns the address in a "Trace" line, or 0.
func blockAddress(line string) uint64 {
	_, rest, _ := strings.Cut(line, "/")
	text, _, _ := strings.Cut(rest, "/")
	address, _ := strconv.ParseUint(text, 16, 64)
	return address
}
