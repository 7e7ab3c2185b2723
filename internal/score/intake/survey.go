package intake

import (
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

const (
	// A survey looks at surveyedPeople of a frame, at the short interval while the camera is new or in doubt.
	surveyedPeople = 8
	shortInterval  = 100 * time.Millisecond
	longInterval   = 600 * time.Millisecond
	newCameraLooks = 20
	// surveyMemory is the time constant of the shares, counted while there are people in view.
	surveyMemory = 20 * time.Second

	// A problem comes into force when this share of the bodies show it, and ends at half of that.
	mostBodies = 0.8
	manyBodies = 0.25
	// It must also have been seen for this many seconds.
	nonsenseSeconds = 0.35
	viewSeconds     = 4.8
	outsideSeconds  = 2
)

// Survey looks at the bodies in a camera's frames for signs that they do not mean what they seem to.
// The file reader and the live path both use it. A posture is never such a sign, because people do lie down.
type Survey struct {
	image        pose.Resolution
	axesDeclared bool

	looks    int
	lookedAt time.Duration
	inDoubt  bool

	implausible, depth, centered  share
	outside, swappedFits, closeUp share
	orientation                   orientationSurvey
	problems                      problemSet
}

// NewSurvey starts a survey. A zero image skips the checks that need its size. See Config for axesDeclared.
func NewSurvey(image pose.Resolution, axesDeclared bool) *Survey {
	return &Survey{image: image, axesDeclared: axesDeclared}
}

// share is an exponential moving average of how often a sign shows, among the bodies that could show it.
type share struct{ shown, seconds float32 }

func (s *share) add(shown bool, seconds float32) {
	kept := 1 - seconds/float32(surveyMemory.Seconds())
	s.seconds = s.seconds*kept + seconds
	s.shown *= kept
	if shown {
		s.shown += seconds
	} else if s.shown < 1e-6 {
		s.shown = 0 // or it would fade into a denormal, and be slow
	}
}

func (s *share) above(level float32) bool { return s.shown > level*s.seconds }

// Observe takes the mended people of the next frame.
func (s *Survey) Observe(at time.Duration, people []pose.Detection) {
	interval := longInterval
	if s.inDoubt || s.looks < newCameraLooks {
		interval = shortInterval
	}
	if len(people) == 0 || s.looks > 0 && at-s.lookedAt < interval {
		return
	}
	seconds := float32(shortInterval.Seconds())
	if s.looks > 0 {
		seconds = float32(min(at-s.lookedAt, longInterval).Seconds())
	}
	s.looks++
	s.lookedAt = at
	people = people[:min(len(people), surveyedPeople)]
	each := seconds / float32(len(people))
	for i := range people {
		s.observeBody(&people[i].Skeleton, each)
	}
	s.orientation.observe(at, people, each)
	s.inDoubt = !s.orientation.uprightInView
	s.conclude(at)
}

func (s *Survey) observeBody(body *pose.Skeleton, seconds float32) {
	box, present := body.Extent()
	depth := hasDepthForConfidence(body)
	if present == 0 && !depth {
		return
	}
	s.depth.add(depth, seconds)
	if present == 0 {
		return
	}
	if present >= jointsToTellOrder {
		s.implausible.add(isScrambled(body, box), seconds)
	}
	s.centered.add(isCenteredOnOrigin(body, box), seconds)
	if s.image == (pose.Resolution{}) {
		return
	}
	outside := Outside(box, s.image)
	s.outside.add(outside, seconds)
	if outside {
		swapped := pose.Box{Left: box.Top, Top: box.Left, Right: box.Bottom, Bottom: box.Right}
		s.swappedFits.add(!Outside(swapped, s.image), seconds)
	}
	s.closeUp.add(isCloseUp(body, s.image), seconds)
}

// conclude updates the problems in force.
func (s *Survey) conclude(now time.Duration) {
	s.decide(&badConfidence, &s.depth, mostBodies, nonsenseSeconds)
	s.decide(&implausibleBodies, &s.implausible, mostBodies, nonsenseSeconds)
	s.decide(&bodyCentered, &s.centered, mostBodies, nonsenseSeconds)
	s.decide(&partialView, &s.closeUp, mostBodies, viewSeconds)
	outside := &outsideImage
	if s.swappedFits.above(mostBodies) && !s.axesDeclared {
		outside = &outsideUnlessSwapped
	}
	s.decide(outside, &s.outside, manyBodies, outsideSeconds)

	turned := s.orientation.verdict(now)
	// People who lie, and who are outside the image unless their x and y are swapped, need not walk to prove it.
	if outside == &outsideUnlessSwapped && s.problems.index(OutsideImage) >= 0 && s.MostHeadsLeft() {
		turned = headLeft
	}
	problem := headsLeft
	switch turned {
	case headRight:
		problem = headsRight
	case headDown:
		problem = headsDown
	}
	if s.axesDeclared {
		problem.Severity = Degraded
		problem.Remedy = "check the declared axes, and that the video is upright; if the camera does see people so, " +
			"calibrate on this view"
	}
	if turned == upright && !s.axesDeclared && s.orientation.mayStandSideways() {
		turned = headLeft
		problem = neverUpright
	}
	for _, code := range [...]Code{Sideways, UpsideDown} {
		matches := turned != upright && code == problem.Code
		if matches {
			s.problems.set(&problem, true)
		} else {
			s.problems.set(&Problem{Code: code}, false)
		}
	}
}

func (s *Survey) decide(problem *Problem, sign *share, level, seconds float32) {
	if s.problems.index(problem.Code) >= 0 {
		level /= 2
	}
	s.problems.set(problem, sign.seconds >= seconds && sign.above(level))
}

// MostHeadsLeft reports whether most of the recent bodies point as they do when y comes before x. So do people who
// lie with their heads to the left, so it takes other evidence to make that a problem.
func (s *Survey) MostHeadsLeft() bool { return s.orientation.shares[headLeft].above(mostBodies) }

// Problems lists the problems in force, as Intake.Problems does.
func (s *Survey) Problems() []Problem { return s.problems }
