package pipeline_test

import (
	"reflect"
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
)

func TestADraftFinishedLaterIsTheExplanationOfItsFrame(t *testing.T) {
	for _, config := range []pipeline.Config{camera, plain(camera)} {
		stream := must(embedded().NewStream(config))
		var draft pipeline.Draft
		var want *pipeline.Explanation
		compared := 0
		for n, frame := range street(25, 3, eventful[0]) {
			result := must(stream.Score(&frame))
			switch n % 25 {
			case 0, 1:
				draft.Begin(result, 0)
				want = result.Explain(0)
			case 24:
				if got := draft.Finish(); !reflect.DeepEqual(got, want) {
					t.Errorf("frame %d: got %+v, want %+v", n, got, want)
				}
				if want != nil {
					compared++
				}
			}
		}
		if compared == 0 {
			t.Error("nobody was explained")
		}
	}
}
