package intake

import "github.com/skelwatch/skelwatch/pose"

// ObserveTrajectories surveys trajectories as if a camera showed them one after another at fps frames a second.
// Most are too short to show a problem by themselves.
func (s *Survey) ObserveTrajectories(trajectories []pose.Trajectory, fps float64) {
	clock := pose.Clock{FPS: fps}
	frame := pose.Frame{Detections: make([]pose.Detection, 1)}
	for i, trajectory := range trajectories {
		for _, skeleton := range trajectory.Skeletons {
			skeleton.Mend(s.image)
			frame.Detections[0] = pose.Detection{Skeleton: skeleton, Track: int64(i), Tracked: true}
			s.Observe(clock.Advance(&frame), frame.Detections)
			frame.Number++
		}
	}
}
