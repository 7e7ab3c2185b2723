package intake_test

import (
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

func stamped(frames []pose.Frame, period time.Duration) []pose.Frame {
	for i := range frames {
		frames[i].Time = noon.Add(time.Duration(i) * period)
	}
	return frames
}

func TestASlowCameraIsFollowedWhateverItsDeclaredRate(t *testing.T) {
	everyNth := film(1, 10, walker)
	for i := range everyNth {
		everyNth[i].Number *= 25
	}
	withEmpties := film(25, 10, walker)
	for i := range withEmpties {
		if i%25 != 0 {
			withEmpties[i].Detections = nil
		}
	}
	for name, frames := range map[string][]pose.Frame{
		"timestamps":           stamped(film(1.5, 10, walker), time.Second*2/3),
		"every 25th number":    everyNth,
		"empty frames between": withEmpties,
	} {
		for _, retrack := range []bool{false, true} {
			config := camera
			config.Retrack = retrack
			// It takes two intervals to measure the pace.
			got := admitAll(t, config, frames)
			if _, slow := got.firstSeen[intake.SlowFrames]; !slow && name != "empty frames between" {
				t.Errorf("%s, retrack %v: nothing says that it is too slow for falls", name, retrack)
			}
			delete(got.firstSeen, intake.SlowFrames)
			if got.starts > 3 || len(got.firstSeen) > 0 {
				t.Errorf("%s, retrack %v: the track started %d times; problems %v", name, retrack, got.starts, got.firstSeen)
			}
		}
	}
}

func TestMillisecondsSentAsSeconds(t *testing.T) {
	got := admitAll(t, camera, stamped(film(10, 4, walker), 100*time.Second))
	got.expectOnly(t, intake.TimeInMillis)
	for _, frame := range got.frames[10:] {
		if frame.Elapsed != 100*time.Millisecond || frame.People[0].Fresh {
			t.Fatalf("frame %d comes after %v, fresh %v", frame.Number, frame.Elapsed, frame.People[0].Fresh)
		}
	}
}

func TestSnapshotsAreNotTakenForMilliseconds(t *testing.T) {
	seated := film(25, 60, func(t float64) []pose.Detection { return []pose.Detection{figure(1, 300+t/1e4, 500, 0)} })
	got := admitAll(t, camera, stamped(seated, 40*time.Second))
	if got.expectOnly(t, intake.SlowFrames); len(got.firstSeen) != 1 {
		t.Errorf("problems %v", got.firstSeen)
	}
}

func TestWholeSecondsDoNotMakeAWalkerRun(t *testing.T) {
	frames := stamped(film(5, 10, walker), 200*time.Millisecond)
	for i := range frames {
		frames[i].Time = frames[i].Time.Add(600 * time.Millisecond).Truncate(time.Second)
	}
	followed := 0
	for _, frame := range admitAll(t, camera, frames).frames {
		if person := frame.People[0]; person.Fresh || person.Slot == intake.NoSlot {
			continue
		}
		if followed++; frame.Elapsed != 200*time.Millisecond {
			t.Errorf("frame %d continues the track after %v", frame.Number, frame.Elapsed)
		}
	}
	if followed < 40 {
		t.Errorf("%d of 50 frames continue the track", followed)
	}
}

func TestOneWildFrameNumberChangesNothing(t *testing.T) {
	frames := film(25, 2, walker)
	frames[20].Number += 1 << 32
	got := admitAll(t, camera, frames)
	got.expectOnly(t, intake.FrameNumbers)
	if last := got.frames[49]; got.starts != 1 || last.At != 49*40*time.Millisecond {
		t.Errorf("%d starts, and the last frame is at %v", got.starts, last.At)
	}
}

func TestOneTimeFarAheadChangesNothing(t *testing.T) {
	frames := stamped(film(25, 2, walker), 40*time.Millisecond)
	frames[20].Time = frames[20].Time.Add(time.Hour)
	got := admitAll(t, camera, frames)
	if last := got.frames[49]; got.starts != 1 || last.At != 49*40*time.Millisecond {
		t.Errorf("%d starts, and the last frame is at %v", got.starts, last.At)
	}
}

func TestNoTrackContinuesOverAPause(t *testing.T) {
	frames := stamped(film(25, 2, walker), 40*time.Millisecond)
	for i := range frames[20:] {
		frames[20+i].Time = frames[20+i].Time.Add(time.Minute)
	}
	got := admitAll(t, camera, frames).frames
	if got[20].People[0].Slot != intake.NoSlot || !got[21].People[0].Fresh {
		t.Errorf("after the pause come %+v and %+v", got[20].People, got[21].People)
	}
}

func TestWhichNumbersAreAdmitted(t *testing.T) {
	in := intake.New(camera)
	for _, step := range []struct {
		number   int64
		admitted bool
	}{
		{5000, true}, {5001, true}, {5001, false}, {4990, false}, {4991, false}, {4992, false}, {5002, true},
		// The counter starts again.
		{0, false}, {1, false}, {2, true}, {3, true},
	} {
		_, err := in.Admit(&pose.Frame{Number: step.number})
		if (err == nil) != step.admitted {
			t.Errorf("frame %d: error %v", step.number, err)
		}
	}
}

func TestACameraWithoutScoresSaysSo(t *testing.T) {
	blindAt := func(frames []pose.Frame) (time.Duration, *intake.Intake) {
		in := intake.New(camera)
		for i := range frames {
			if _, err := in.Admit(&frames[i]); err != nil {
				t.Fatal(err)
			}
			if in.NoteScored(false); len(in.Problems()) > 0 {
				return in.Now(), in
			}
		}
		return 0, in
	}
	at, in := blindAt(film(25, 10, walker))
	if at != 5*time.Second || in.Problems()[0].Code != intake.NobodyScored {
		t.Fatalf("at %v, problems %v", at, in.Problems())
	}
	if in.NoteScored(true); len(in.Problems()) > 0 {
		t.Errorf("after a score, problems %v", in.Problems())
	}
	strays := film(25, 1800, func(float64) []pose.Detection { return nil })
	for i := 0; i < len(strays); i += 125 {
		strays[i].Detections = walker(0)
	}
	if at, in := blindAt(strays); at != 0 {
		t.Errorf("a stray detection every 5 s gives %v at %v", in.Problems(), at)
	}
}
