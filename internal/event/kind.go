package event

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skelwatch/skelwatch/model/acts"
)

// Kind names what raised an event. Stored events may have names that are not listed here.
type Kind string

// The built-in kinds.
const (
	Unusual   Kind = "unusual"
	Fall      Kind = "fall"
	Fight     Kind = "fight"
	Down      Kind = "down"
	Intrusion Kind = "intrusion"
	Loitering Kind = "loitering"
	Crowd     Kind = "crowd"
	Crossing  Kind = "crossing"
)

// kindSpecs lists the kinds in the order in which they look at a frame: the emergencies come before Unusual, which
// gives way to them.
func kindSpecs() []kindSpec {
	return []kindSpec{
		fallSpec(), fightSpec(), downSpec(), unusualSpec(), intrusionSpec(), loiteringSpec(), crowdSpec(), crossingSpec(),
	}
}

// kindSpec is all that sets one kind of event apart.
type kindSpec struct {
	kind Kind
	// observe looks at the people in view, and calls Detector.report for each to whom it is happening.
	observe func(*Detector, *kindState)
	// summarize says what happened, without the zone that it happened in unless that is the kind's point.
	summarize func(*openEvent) string

	// pause is how long an event stays open without a report.
	pause time.Duration
	// longest, unless 0, cuts an event that never ends, so that what goes on is told again.
	longest time.Duration
	// reach is how near to an open event, in body sizes, somebody else must be to join it.
	reach float32
	// confirm is how long a new event is kept back, in case an emergency explains it.
	confirm time.Duration

	// emergency kinds name a danger to life. The first in an incident is an alarm, whatever came before it.
	emergency bool
	// explained kinds carry the explanation of their peak.
	explained bool
	// acts are those that an event may be said to look like.
	acts []acts.Act
}

// kindState is a kind on one camera.
type kindState struct {
	kindSpec
	KindRule
	// armed says whether the kind is on in the present frame.
	armed bool
}

// Kinds lists the built-in kinds.
func Kinds() []Kind {
	var kinds []Kind
	for _, spec := range kindSpecs() {
		kinds = append(kinds, spec.kind)
	}
	return kinds
}

// ParseKind reads the name of a built-in or a taught kind, in any letter case.
func ParseKind(text string) (Kind, error) {
	kind := Kind(strings.ToLower(strings.TrimSpace(text)))
	if name, taught := strings.CutPrefix(string(kind), taughtPrefix); taught {
		kind = TaughtKind(acts.NameOf(name))
	}
	if err := kind.validate(); err != nil {
		return "", err
	}
	return kind, nil
}

func (k Kind) validate() error {
	if name, taught := strings.CutPrefix(string(k), taughtPrefix); taught {
		if err := acts.CheckName(name); err != nil {
			return fmt.Errorf("%.80q is no kind of event: %w", k, err)
		}
		return nil
	}
	if !slices.Contains(Kinds(), k) {
		return fmt.Errorf("%.80q is no kind of event: want one of %v, or %sNAME", k, Kinds(), taughtPrefix)
	}
	return nil
}
