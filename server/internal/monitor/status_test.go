package monitor

import "testing"

func TestANoisyCameraShowsInItsStatusAndMetric(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	p := r.attach("door").loaded(t)
	p.incident()
	eventually(t, "it has reported", func() bool { return r.camera("door").GetStatus() != nil })
	if r.camera("door").GetStatus().GetNoisy() || r.metric("skelwatch_camera_noisy") != 0 {
		t.Error("one alarm makes it noisy")
	}
	for range 6 {
		p.incident()
	}
	eventually(t, "it says that it is noisy", func() bool {
		p.play(1, 0.1)
		return r.camera("door").GetStatus().GetNoisy() && r.metric("skelwatch_camera_noisy") == 1
	})
}
