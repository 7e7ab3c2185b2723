package kernel

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// These tests read the NEON kernels' source, so they run on any processor.
func neonSource(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile("kernels_arm64.s")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// assembleWithBinutils returns the machine code for lines in GNU syntax.
func assembleWithBinutils(t *testing.T, lines string) []byte {
	t.Helper()
	const assembler, objcopy = "aarch64-linux-gnu-as", "aarch64-linux-gnu-objcopy"
	if _, err := exec.LookPath(assembler); err != nil {
		t.Skip("install binutils-aarch64-linux-gnu:", err)
	}
	object := filepath.Join(t.TempDir(), "neon.o")
	// The first version of the architecture is what a Raspberry Pi 3 or 4 and a Jetson Nano have.
	for _, command := range []*exec.Cmd{
		exec.Command(assembler, "-march=armv8-a", "-o", object),
		exec.Command(objcopy, "-O", "binary", "-j", ".text", object),
	} {
		command.Stdin = strings.NewReader(lines)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
	}
	code, err := os.ReadFile(object)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestNEONEncodingsAgreeWithBinutils(t *testing.T) {
	source := neonSource(t)
	words := regexp.MustCompile(`WORD \$0x(\w{8}) // (.+)`).FindAllStringSubmatch(source, -1)
	if len(words) == 0 || len(words) != strings.Count(source, "WORD") {
		t.Fatalf("%d of %d words have their instruction in a comment", len(words), strings.Count(source, "WORD"))
	}
	var lines strings.Builder
	for _, word := range words {
		fmt.Fprintln(&lines, word[2])
	}
	code := assembleWithBinutils(t, lines.String())
	if len(code) != 4*len(words) {
		t.Fatalf("binutils made %d bytes of %d instructions", len(code), len(words))
	}
	for i, word := range words {
		if want := fmt.Sprintf("%08x", binary.LittleEndian.Uint32(code[4*i:])); word[1] != want {
			t.Fatalf("%s is encoded as %s, but as %s by binutils", word[2], word[1], want)
		}
	}
}

// R18 belongs to the system on Apple's computers, which no test under Linux would reveal.
// The others are the linker's and Go's.
func TestNEONLeavesReservedRegistersAlone(t *testing.T) {
	reserved := regexp.MustCompile(`(?m)^.*\b([Rxw](1[678]|2[6-9]|30)|R18_PLATFORM|g|LR|RSP|sp)\b.*$`)
	_, code, _ := strings.Cut(neonSource(t), "TEXT")
	if line := reserved.FindString(code); line != "" || code == "" {
		t.Errorf("a reserved register is used in %q", line)
	}
}
