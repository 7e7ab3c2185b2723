package records

import (
	"context"
	"iter"
	"slices"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

const (
	// onsetSeconds is how long before an event's start its act is taken to begin: a score needs a moment to rise.
	onsetSeconds = 1
	// marginSeconds is how much more of a recording is left out on either side of an incident.
	marginSeconds = 3
	// clockSlack covers the wait of a video's first frames for their batch, when it is matched with events by time.
	clockSlack = 2 * store.ReportInterval
)

// incidentClip narrows an event's clip to the act itself: the people concerned, while it lasted.
// The result shares its people with the clip.
func incidentClip(event *pb.Event, clip *pb.Clip) *pb.Clip {
	incident := &pb.Clip{Camera: clip.GetCamera(), Width: clip.GetWidth(), Height: clip.GetHeight(), Fps: clip.GetFps()}
	frames := clip.GetFrames()
	start := slices.IndexFunc(frames, func(f *pb.ClipFrame) bool { return f.GetNumber() >= event.GetStartFrame() })
	if start < 0 {
		return incident
	}
	isBystander := func(p *pb.ClipPerson) bool {
		return p.GetTrack() != event.GetTrack() && !slices.Contains(event.GetTracks(), p.GetTrack())
	}
	for _, frame := range frames {
		if frame.GetSeconds() < frames[start].GetSeconds()-onsetSeconds || frame.GetNumber() > event.GetEndFrame() {
			continue
		}
		incident.Frames = append(incident.Frames, &pb.ClipFrame{
			Number: frame.GetNumber(), Seconds: frame.GetSeconds(),
			People: slices.DeleteFunc(slices.Clone(frame.GetPeople()), isBystander),
		})
	}
	return incident
}

// incidentFilter takes out of recordings every event that is not marked as a false alarm, so that training does not
// learn it as normal. Everybody in those frames goes, because a fall often breaks the track of the person who falls.
type incidentFilter struct {
	store *store.Store
	// cutFalseAlarms takes those out too, for a caller that tests on some of them.
	cutFalseAlarms bool
	// camera is the one whose incidents are loaded. Recordings come camera by camera.
	camera    string
	incidents []incident
	// leftOut says of each event that was cut whether it is marked.
	leftOut map[string]bool
}

// incident is when an event happened, by the server's clock and in its stream's frame numbers.
type incident struct {
	id          string
	marked      bool
	start, end  time.Time
	first, last int64
}

func newIncidentFilter(s *store.Store, cutFalseAlarms bool) *incidentFilter {
	return &incidentFilter{store: s, cutFalseAlarms: cutFalseAlarms, leftOut: map[string]bool{}}
}

func (f *incidentFilter) load(ctx context.Context, camera string) error {
	if camera == f.camera {
		return nil
	}
	f.camera = camera
	f.incidents = nil
	return f.store.VisitEvents(ctx, store.Query{Camera: camera}, func(event *pb.Event) error {
		if event.GetMark().GetFalseAlarm() && !f.cutFalseAlarms {
			return nil
		}
		found := incident{
			id: event.GetId(), marked: event.GetMark() != nil,
			start: event.GetServerStartTime().AsTime(), end: event.GetServerEndTime().AsTime(),
			first: event.GetStartFrame(), last: event.GetEndFrame(),
		}
		// Without a true end, it may have gone on until its next revision was due. Those come ever further apart.
		if event.GetPhase() != pb.EventPhase_EVENT_PHASE_END || event.GetInterrupted() {
			found.last += found.last - found.first
		}
		f.incidents = append(f.incidents, found)
		return nil
	})
}

// normalClips yields a recording's clips without the frames of incidents.
func (f *incidentFilter) normalClips(ctx context.Context, recording store.Recording) iter.Seq2[*pb.Clip, error] {
	return func(yield func(*pb.Clip, error) bool) {
		for clip, err := range recording.Clips {
			if err == nil {
				err = f.load(ctx, clip.GetCamera())
			}
			if err != nil {
				yield(nil, err)
				return
			}
			f.cut(clip, recording.Began)
			if len(clip.GetFrames()) > 0 && !yield(clip.Clip, nil) {
				return
			}
		}
	}
}

// cut removes the incidents' frames from a clip of a video that began at a time.
func (f *incidentFilter) cut(clip store.RecordedClip, began time.Time) {
	margin := int64(marginSeconds * numbersPerSecond(clip.Clip))
	for _, incident := range f.incidents {
		// Frame numbers start again with each stream, so only an event from this video's time can be in it.
		if incident.end.Before(began.Add(-clockSlack)) || incident.start.After(clip.Stored.Add(clockSlack)) {
			continue
		}
		before := len(clip.GetFrames())
		clip.Frames = slices.DeleteFunc(clip.GetFrames(), func(frame *pb.ClipFrame) bool {
			return frame.GetNumber() >= incident.first-margin && frame.GetNumber() <= incident.last+margin
		})
		if len(clip.GetFrames()) < before {
			f.leftOut[incident.id] = incident.marked
		}
	}
}

// numbersPerSecond is how fast a clip's frame numbers rise. A camera that stamps its frames need not state it.
func numbersPerSecond(clip *pb.Clip) float64 {
	frames := clip.GetFrames()
	if len(frames) < 2 {
		return clip.GetFps()
	}
	first, last := frames[0], frames[len(frames)-1]
	if seconds := last.GetSeconds() - first.GetSeconds(); seconds > 0 {
		return float64(last.GetNumber()-first.GetNumber()) / seconds
	}
	return clip.GetFps()
}

// counts says how many events have been cut.
func (f *incidentFilter) counts() (marked, unreviewed int) {
	for _, isMarked := range f.leftOut {
		if isMarked {
			marked++
		} else {
			unreviewed++
		}
	}
	return marked, unreviewed
}
