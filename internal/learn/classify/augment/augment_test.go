package augment

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/skelwatch/skelwatch/pose"
)

// wander returns a person drifting about, with that share of the joints missing.
func wander(random *rand.Rand, frames int, missing float32) []pose.Skeleton {
	skeletons := make([]pose.Skeleton, frames)
	x := 800 * random.Float32()
	y := 400 * random.Float32()
	for i := range skeletons {
		x = x + 4*random.Float32() - 2
		y = y + 4*random.Float32() - 2
		for joint := range pose.Joints {
			if random.Float32() >= missing {
				skeletons[i][joint] = pose.Joint{X: x + 9*random.Float32(), Y: y + 5*float32(joint), Confidence: 1}
			}
		}
	}
	return skeletons
}

func separateWindows(random *rand.Rand, count int, missing float32) []Window {
	windows := make([]Window, count)
	for i := range windows {
		windows[i].Real = wander(random, 4, missing)
	}
	return windows
}

func TestShiftMovesEachJointByItsOwnMovement(t *testing.T) {
	skeletons := make([]pose.Skeleton, 9)
	for i := range skeletons {
		for joint := range pose.Joints {
			skeletons[i][joint] = pose.Joint{X: float32(100 + i%2*joint), Y: 50, Confidence: 1}
		}
	}
	skeletons[4][pose.LeftKnee] = pose.Joint{}
	shifted := Shift(skeletons, rand.New(rand.NewPCG(1, 1)))
	if got := shifted[4][pose.LeftKnee]; got != (pose.Joint{}) {
		t.Errorf("the missing knee became %v", got)
	}
	directions := map[bool]bool{}
	for joint := 1; joint < pose.Joints; joint++ {
		first := shifted[0][joint].X - 100
		last := shifted[8][joint].X - 100
		directions[first > 0] = true
		if ratio := math.Abs(float64(first)) / float64(joint); first != last || ratio < 0.75 || ratio > 1.25 ||
			shifted[0][joint].Y != 50 {
			t.Errorf("joint %d, which swings %d pixels sideways, became %v and %v", joint, joint, shifted[0][joint],
				shifted[8][joint])
		}
	}
	if len(directions) != 2 {
		t.Error("all joints moved the same way")
	}
}

func TestMirrorSwapsSides(t *testing.T) {
	var s, want pose.Skeleton
	s[pose.Nose] = pose.Joint{X: 9, Y: 1, Confidence: 1}
	want[pose.Nose] = pose.Joint{X: 90, Y: 1, Confidence: 1}
	s[pose.LeftAnkle] = pose.Joint{X: 0, Y: 7, Confidence: 1}
	want[pose.RightAnkle] = pose.Joint{X: 99, Y: 7, Confidence: 1}
	if got := Mirror([]pose.Skeleton{s}, 100)[0]; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func squaredDistance(a, b []pose.Skeleton) (total float64) {
	for i := range a {
		for joint := range a[i] {
			dx := float64(a[i][joint].X - b[i][joint].X)
			dy := float64(a[i][joint].Y - b[i][joint].Y)
			total += dx*dx + dy*dy
		}
	}
	return total
}

func TestSMOTEBlendsTowardsNearNeighbours(t *testing.T) {
	for _, c := range []struct {
		count int
		exact float64 // least share of blends that go towards one of the true five nearest
	}{{2, 1}, {4, 1}, {200, 1}, {3 * groupSize, 0.85}} {
		random := rand.New(rand.NewPCG(2, uint64(c.count)))
		windows := separateWindows(random, c.count, 0)
		filled, err := SMOTE(t.Context(), windows, c.count+100, random)
		if err != nil || len(filled) != c.count+100 {
			t.Fatalf("%d windows: got %d, %v", c.count, len(filled), err)
		}
		exact := 0.0
		for _, made := range filled[c.count:] {
			var distances []float64
			for _, other := range windows {
				distances = append(distances, squaredDistance(made.Real, other.Real))
			}
			slices.SortFunc(distances, cmp.Compare)
			whole := squaredDistance(made.Real, made.toward)
			if rank := slices.Index(distances, whole); rank >= 1 && rank <= neighbours {
				exact++
			}
			blend := made.Skeletons()
			// A hundredth of a pixel covers float32 rounding.
			if detour := math.Sqrt(squaredDistance(made.Real, blend)) + math.Sqrt(squaredDistance(blend,
				made.toward)) - math.Sqrt(whole); detour > 0.01 || slices.Equal(blend, made.Real) {
				t.Fatalf("%d windows: a blend is a copy, or %v pixels off the line", c.count, detour)
			}
		}
		if exact/100 < c.exact {
			t.Errorf("%d windows: %v of 100 blends go to a true neighbour", c.count, exact)
		}
	}
}

func TestSMOTEKeepsMissingJointsMissing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, count := range []int{1, 30} {
		filled, err := SMOTE(t.Context(), separateWindows(random, count, 0.3), 80, random)
		if err != nil {
			t.Fatal(err)
		}
		for _, made := range filled[count:] {
			for i, skeleton := range made.Skeletons() {
				for joint, got := range skeleton {
					from := made.Real[i][joint]
					to := made.toward[i][joint]
					if (!from.Present() || !to.Present()) && got != from {
						t.Fatalf("between %v and %v came %v", from, to, got)
					}
				}
			}
		}
	}
}

// BenchmarkSMOTE fills 13 classes to the size of HR-Crime's largest and writes every window out once, as an epoch does.
// Its memory figure is all that the process took from the system, the real windows included.
func BenchmarkSMOTE(b *testing.B) {
	const largest, window, trajectory = 243_272, 12, 100
	random := rand.New(rand.NewPCG(4, 4))
	classes := make([][]Window, 13)
	for class := range classes {
		size := int(largest * math.Pow(0.75, float64(class)))
		for len(classes[class]) < size {
			skeletons := wander(random, trajectory, 0.3)
			for i := 0; i+window <= trajectory && len(classes[class]) < size; i++ {
				classes[class] = append(classes[class], Window{Real: skeletons[i : i+window]})
			}
		}
	}
	for b.Loop() {
		var all [][]Window
		for _, windows := range classes {
			filled, err := SMOTE(b.Context(), windows, largest, random)
			if err != nil {
				b.Fatal(err)
			}
			all = append(all, filled)
		}
		rows := 0
		for _, windows := range all {
			for _, w := range windows {
				rows += len(w.Skeletons())
			}
		}
		b.ReportMetric(float64(rows/window), "windows")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
}
