package server

import (
	"fmt"
	"testing"

	"connectrpc.com/vanguard"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

func TestPlainJointsTakeTheShortcut(t *testing.T) {
	text := []byte(`{"frames": [{"detections": [{"joints" : [1, -2.5e1,` + "\n" + `0.1]}, {"joints":[3]}]}]}`)
	if !unmarshalJoints(text, new(pb.ScoreClipRequest), protojson.Unmarshal) {
		t.Error("the request was left to protojson")
	}
}

// FuzzJSONCodec holds the shortcut to what protojson alone makes of a request.
func FuzzJSONCodec(f *testing.F) {
	for _, joints := range []string{
		`[1,2.5,-3e2]`, " [ 0.1 ,\n16777217 ] ", `[]`, `null`, `["NaN",1]`, `["1"]`, `[1e99]`, `[01]`, `[+1]`, `[.5]`,
		`[NaN]`, `[1,]`, `[1 2]`, `[[1]]`, `[1`, `1`, `{"a":[1]}`, `[1],"joints":[2]`, `[1]},{"track":"4"`,
		`[1]},{"jo\u0069nts":[2]`, `[1],"misspelt":2`,
	} {
		f.Add(fmt.Sprintf(`{"frames":[{"detections":[{"joints":%s},{"track":7,"joints":[9]}]}]}`, joints))
		f.Add(fmt.Sprintf(`{"trajectories":[{"joints":%s}]}`, joints))
	}
	f.Add(`{"trajectories":[{"joints":[1]}],"frames":[{"detections":[{"joints":[2]}]}]}`)
	f.Add(`{"camera":{"id":"\"joints\":[1]","layout":"joints"},"trajectories":[{"joints":[2]}]}`)
	f.Add(`{"camera":{"id":"\"joints"},"trajectories":[{"joints":[2]}]}`)
	codec := jsonCodec{JSONCodec: vanguard.JSONCodec{}, maxParts: 1 << 30}
	f.Fuzz(func(t *testing.T, text string) {
		got, want := new(pb.ClassifyRequest), new(pb.ClassifyRequest)
		err, wantErr := codec.Unmarshal([]byte(text), got), protojson.Unmarshal([]byte(text), want)
		if (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v, %v", text, got, err, want, wantErr)
		}
	})
}
