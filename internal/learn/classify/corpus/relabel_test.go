package corpus

import (
	"testing"

	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
)

func TestAgreementWithMasks(t *testing.T) {
	mask := []bool{false, false, true, true, true, true, false, false}
	person := func(first, last int64, score float64) *Trajectory {
		return &Trajectory{First: first, Last: last, Score: score, mask: mask}
	}
	got := agreement([]*Trajectory{
		person(2, 3, 9),  // kept, rightly
		person(0, 2, 9),  // kept, wrongly
		person(4, 6, 0),  // missed
		person(3, 5, 0),  // missed
		person(5, 20, 0), // mostly past the mask's end
	}, 1)
	want := Agreement{
		Trajectories: 5, Anomalous: 3, Rates: stats.Rates{Precision: 0.5, Recall: 1.0 / 3, F1: 0.4}, FramesCovered: 0.5,
	}
	if *got != want {
		t.Errorf("got %+v, want %+v", *got, want)
	}
}
