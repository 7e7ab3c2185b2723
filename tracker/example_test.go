package tracker_test

import (
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

// figure is a stick figure of the given height, with its feet at x, 400.
func figure(x, height float32) (d pose.Detection) {
	d.Skeleton[pose.Nose] = pose.Joint{X: x, Y: 400 - height, Confidence: 0.9}
	d.Skeleton[pose.LeftHip] = pose.Joint{X: x + 8, Y: 400 - height/2, Confidence: 0.9}
	d.Skeleton[pose.RightHip] = pose.Joint{X: x - 8, Y: 400 - height/2, Confidence: 0.9}
	d.Skeleton[pose.LeftAnkle] = pose.Joint{X: x + 10, Y: 400, Confidence: 0.8}
	return d
}

// An adult and a child pass each other, and the child is hidden for a moment.
func Example() {
	frames := [][]pose.Detection{
		{figure(100, 170), figure(220, 110)},
		{figure(190, 110), figure(130, 170)},
		{figure(160, 170)},
		{figure(130, 110), figure(190, 170)},
	}
	people := tracker.New(tracker.Config{})
	for n, detections := range frames {
		at := time.Duration(n) * 200 * time.Millisecond
		fmt.Print(at)
		for i, label := range people.Update(at, detections) {
			fmt.Printf(", track %d at x=%v", label.Track, detections[i].Skeleton[pose.Nose].X)
		}
		fmt.Println()
	}
	// Output:
	// 0s, track 1 at x=100, track 2 at x=220
	// 200ms, track 2 at x=190, track 1 at x=130
	// 400ms, track 1 at x=160
	// 600ms, track 2 at x=130, track 1 at x=190
}
