package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// This file holds what it takes to read the first release's records.

// upgradeEvent fills in what an event of the first release lacks. stored is when the store first took it.
func upgradeEvent(event *pb.Event, stored time.Time) {
	if event.GetKind() == "" {
		event.Kind = "unusual"
		event.Incident = event.GetId()
		event.Alarm = true
		event.Summary = "Unusual movement"
	}
	if event.GetServerStartTime() == nil {
		duration := event.GetEndTime().AsTime().Sub(event.GetStartTime().AsTime())
		event.ServerStartTime = timestamppb.New(stored)
		event.ServerEndTime = timestamppb.New(stored.Add(max(duration, 0)))
	}
}

// isFirstRelease reports whether a stored event is older than kinds and acknowledgements. Such an event counts as
// acknowledged, or an upgrade would present a month of old events as new alarms.
func isFirstRelease(stored *pb.Event) bool { return stored.GetKind() == "" }

// marksUpgradeMetadata names the sequence number of the last mark at the time of upgradeMarks.
const marksUpgradeMetadata = "skelwatch.upgraded-at"

func noteMarksUpgrade(metadata map[string]string, lastSequence uint64) {
	metadata[marksUpgradeMetadata] = strconv.FormatUint(lastSequence, 10)
}

// upgradeMarks rewrites the first release's marks as reviews. That release cleared a mark by purging it, so its
// files still hold the marks that came before, which a crash revives. Rewriting tells the live ones from those.
func (s *Store) upgradeMarks(ctx context.Context) error {
	listing, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := s.js.Stream(listing, s.marks.config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) || err == nil && stream.CachedInfo().Config.AllowRollup {
		return nil
	}
	if err != nil {
		return err
	}
	info, err := stream.Info(listing, jetstream.WithSubjectFilter(s.marks.prefix+">"))
	if err != nil {
		return err
	}
	for subject := range info.State.Subjects {
		if err := s.upgradeMark(ctx, stream, subject); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) upgradeMark(ctx context.Context, stream jetstream.Stream, subject string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	old, err := stream.GetLastMsgForSubject(ctx, subject)
	if err != nil || old.Header.Get(formatHeader) != format {
		return err
	}
	review, err := decodeFirstMark(old.Data)
	if err != nil {
		s.log.Warn("a damaged mark is left out of the upgrade", "error", err)
		return nil
	}
	data, err := proto.Marshal(review)
	if err != nil {
		return err
	}
	header := nats.Header{formatHeader: {reviewFormat}}
	setTime(header, timeHeader, old.Time)
	_, err = s.js.PublishMsg(ctx, &nats.Msg{Subject: subject, Header: header, Data: data},
		jetstream.WithExpectLastSequencePerSubject(old.Sequence))
	return err
}

// isRevivedMark reports whether a mark in the first format is one that upgradeMarks did not find alive.
func (s *Store) isRevivedMark(r record) bool {
	upgradedAt, _ := strconv.ParseUint(s.marks.latest.Load().Config.Metadata[marksUpgradeMetadata], 10, 64)
	return r.sequence <= upgradedAt
}

func decodeFirstMark(data []byte) (*pb.Event, error) {
	review := &pb.Event{Mark: new(pb.Mark), MarkVersion: 1}
	return review, proto.Unmarshal(data, review.Mark)
}
