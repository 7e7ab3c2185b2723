package access

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

func TestEveryMethodIsInTheTableOfRights(t *testing.T) {
	count := 0
	protoregistry.GlobalFiles.RangeFilesByPackage("skelwatch.v1", func(file protoreflect.FileDescriptor) bool {
		for s := range file.Services().Len() {
			service := file.Services().Get(s)
			for m := range service.Methods().Len() {
				count++
				name := string(service.Name() + "/" + service.Methods().Get(m).Name())
				if methods[name].anyOf == 0 {
					t.Errorf("%s needs no right", name)
				}
			}
		}
		return true
	})
	if count != len(methods) {
		t.Errorf("the API has %d methods, and the table %d", count, len(methods))
	}
}

const token = "a-token-of-enough-length"

func readText(t *testing.T, text string) (tokens, error) {
	path := filepath.Join(t.TempDir(), "tokens")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return readTokens(path)
}

func TestATokensCameras(t *testing.T) {
	const grant = " Admin,\u00a0Camera=lobby " + `camera="Door, #2 \"B\""` + "\tcamera=yard/* # camera=vault\r\n"
	known, err := readText(t, "# a comment\r"+token+grant)
	if err != nil {
		t.Fatal(err)
	}
	caller := known.lookUp("Bearer " + token)
	for camera, want := range map[string]bool{
		"lobby": true, `Door, #2 "B"`: true, "yard/1": true,
		"Lobby": false, "lobby-2": false, "yard": false, "vault": false, "": false,
	} {
		if caller.MaySee(camera) != want {
			t.Errorf("MaySee(%q) is %v", camera, !want)
		}
	}
	if !caller.Has(Respond) || caller.Has(Watch|Stream) {
		t.Errorf("admin gives %v", caller.rights)
	}
}

// A slip in a limit must never give a token all cameras.
func TestBadLinesAreRefusedWithoutQuotingThem(t *testing.T) {
	for line, want := range map[string]string{
		"watch camera=":                            "word 3: want camera=ID",
		"watch camera = lobby":                     "word 3: want camera=ID",
		`watch camera="Front door`:                 "word 3: want camera=ID",
		"watch camera=lobby,door":                  "word 4 is not",
		"watch cameras=lobby":                      "word 3 is not",
		"camera=lobby":                             "then its rights",
		"watch camera=lobby\n" + token + " stream": "line 2: an earlier line",
	} {
		_, err := readText(t, token+" "+line)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("%q gave %v, want %q", line, err, want)
		}
	}
}
