package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/network"
	"github.com/skelwatch/skelwatch/pose"
)

// gatheredRows is how many rows wait before the networks run: enough to fill their tiles, few enough for the cache.
const gatheredRows = 768

// job is one batch call. Its clips share a worker.
type job struct {
	Batch
	ctx         context.Context
	scorer      *Scorer
	worker      *worker
	calibration *calibration.Camera
	// rows counts all the call's rows, and waiting those that the networks have not run.
	rows, waiting int

	people       slab[Person]
	measurements slab[measurement]
}

// slab hands out small slices of larger blocks, which saves allocations.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.size = min(2*s.size+16, 512)
		s.free = make([]T, max(n, s.size))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

// withJob lends a job to work, which must have it run before it reads any measurement.
func (s *Scorer) withJob(ctx context.Context, batch Batch, work func(*job) error) (err error) {
	batch.Config, err = batch.withDefaults(s.model.FPS)
	if err != nil {
		return err
	}
	if batch.Stride < 0 {
		return fmt.Errorf("stride is %d: want 1 or more", batch.Stride)
	}
	batch.Stride = min(max(batch.Stride, 1), 1<<30)
	camera := s.NewCalibration(batch.Camera)
	if batch.Calibration != nil {
		_ = camera.Restore(batch.Calibration) // One that was made with another model is passed over.
	}
	camera.SetResolution(batch.Resolution)
	j := &job{Batch: batch, ctx: ctx, scorer: s, worker: s.borrowWorker(), calibration: camera}
	err = work(j)
	j.run() // An error may have left work waiting.
	s.returnWorker(j.worker)
	return err
}

func (j *job) run() {
	j.worker.run()
	j.waiting = 0
}

// count takes note of a frame's rows, and runs the networks once there are enough.
func (j *job) count(rows int) error {
	j.rows += rows
	j.waiting += max(rows, 1)
	if j.MaxRows > 0 && j.rows > j.MaxRows {
		return fmt.Errorf("%w: more than %d skeletons at the model's %v frames a second",
			ErrTooMuchWork, j.MaxRows, j.scorer.model.FPS)
	}
	if j.waiting >= gatheredRows {
		j.run()
	}
	return nil
}

// clip is one camera's frames in a batch call, and all that was measured in them.
type clip struct {
	job      *job
	intake   *intake.Intake
	measurer measurer
	// results has those of the frames that were kept.
	results []Result
	// tracks has everybody in the order of their coming, and inSlot those who came last to each of the intake's slots.
	tracks, inSlot []*clipTrack
}

// clipTrack is one person's sightings with no long gap between.
type clipTrack struct {
	sightings []sighting
	first     pose.Skeleton
	// poster says that the person is static so far, and where they were first seen.
	poster bool
}

// sighting is one detection's measurement, and the place for its answer.
type sighting struct {
	*measurement
	person      *Person
	expectation *network.Expectation
}

func (j *job) newClip() *clip {
	method := j.scorer.newMethod(&j.Config, j.calibration)
	measurer := j.scorer.newMeasurer(&j.Config, method, network.Batch, j.Stride)
	return &clip{job: j, intake: j.newIntake(), measurer: measurer}
}

// read takes a whole clip, and has the networks run. Only the frames that keep wants are given results.
func (c *clip) read(frames iter.Seq2[pose.Frame, error], keep func(*intake.Frame) bool) error {
	count := 0
	for frame, err := range frames {
		if err := cmp.Or(err, c.job.ctx.Err()); err != nil {
			return err
		}
		admitted, err := c.intake.Admit(&frame)
		if err == nil {
			err = c.add(admitted, keep(admitted))
		}
		if err != nil {
			return fmt.Errorf("frames[%d]: %w", count, err)
		}
		count++
	}
	c.measurer.endTracks(c.job.worker)
	c.job.run()
	return nil
}

func (c *clip) add(frame *intake.Frame, kept bool) error {
	j := c.job
	measurements := j.measurements.take(len(frame.People))
	c.measurer.withoutErrors = !kept
	rows := c.measurer.measure(j.worker, c.intake, frame, measurements)
	anyScorable := false
	for i := range measurements {
		c.follow(&measurements[i], &frame.Detections[i].Skeleton, frame.People[i].Static)
		anyScorable = anyScorable || measurements[i].scorable
	}
	c.intake.NoteScored(anyScorable)
	if kept {
		c.keep(frame, measurements)
	}
	return j.count(rows)
}

// follow finds the track that a measurement belongs to.
func (c *clip) follow(m *measurement, skeleton *pose.Skeleton, static bool) {
	if m.slot == intake.NoSlot {
		return
	}
	for len(c.inSlot) <= m.slot {
		c.inSlot = append(c.inSlot, nil)
	}
	if m.started {
		c.inSlot[m.slot] = &clipTrack{first: *skeleton}
		c.tracks = append(c.tracks, c.inSlot[m.slot])
	}
	t := c.inSlot[m.slot]
	t.poster = static && intake.SamePlace(&t.first, skeleton)
}

func (c *clip) keep(frame *intake.Frame, measurements []measurement) {
	j := c.job
	people := j.people.take(len(measurements))
	for i := range measurements {
		people[i] = newPerson(&frame.People[i])
		slot := measurements[i].slot
		if slot == intake.NoSlot {
			continue
		}
		s := sighting{measurement: &measurements[i], person: &people[i]}
		if j.Explain {
			track := c.measurer.tracks[slot].mped
			s.person.Explanation = j.scorer.newExplanation(track)
			s.expectation = new(network.Expectation)
			j.worker.explain(j.scorer.model, track, s.expectation)
		}
		c.inSlot[slot].sightings = append(c.inSlot[slot].sightings, s)
	}
	c.results = append(c.results, Result{
		Frame:          frame.Number,
		Time:           frame.At,
		WarmingUp:      c.measurer.method.warmingUp(),
		Model:          j.scorer.id,
		Taught:         j.scorer.taught,
		People:         people,
		Problems:       c.intake.Problems(),
		WithholdAlarms: c.intake.WithholdAlarms(),
	})
}

// score fills in the results, once the networks have run on the whole clip.
func (c *clip) score() {
	for _, t := range c.tracks {
		for i := range t.sightings {
			s := &t.sightings[i]
			// With the whole clip known, a poster is one from its first frame.
			s.person.Static = s.person.Static || t.poster
			if !s.person.Static {
				s.person.Acts = s.Acts
			}
			if s.expectation != nil {
				s.person.Explanation.setAct(&s.person.Acts)
				s.person.Explanation.setExpected(s.expectation, c.measurer.view)
				s.expectation = nil
			}
		}
	}
	c.measurer.method.scoreClip(c)
	for _, t := range c.tracks {
		for _, s := range t.sightings {
			if !s.person.Scored {
				s.person.Explanation = nil
			}
		}
	}
}
