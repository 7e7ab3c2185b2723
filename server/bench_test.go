package server_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

// These benchmarks are for profiling: client and server share a process. `make bench` keeps them apart.

const crowd = 10

var square = scene.New(scene.Config{Seed: 2, Walkers: crowd})

func benchServer(b *testing.B) (*servertest.Server, *grpc.ClientConn) {
	s := servertest.Start(b, server.Settings{})
	conn, err := grpc.NewClient(s.GRPCAddr(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec{})))
	must(b, err)
	b.Cleanup(func() { conn.Close() })
	b.ReportAllocs()
	return s, conn
}

func squareClip(frames int) *pb.ScoreClipRequest {
	request := &pb.ScoreClipRequest{Camera: camera("")}
	for frame := range square.Frames(frames) {
		request.Frames = append(request.Frames, wire.Frame(&frame))
	}
	return request
}

func reportPeople(b *testing.B, each int) {
	b.ReportMetric(float64(b.N*each)/b.Elapsed().Seconds(), "people/s")
}

// One operation is a frame from each camera, and its reply.
func BenchmarkStream(b *testing.B) {
	frames := squareClip(2000).Frames
	for _, cameras := range []int{1, 200} {
		b.Run(fmt.Sprint(cameras, " cameras"), func(b *testing.B) {
			_, conn := benchServer(b)
			streams := make([]*stream, cameras)
			for i := range streams {
				streams[i] = open(b, conn, &pb.StreamRequest{Camera: camera(fmt.Sprint(i))})
			}
			b.ResetTimer()
			var clients sync.WaitGroup
			for _, stream := range streams {
				clients.Go(func() {
					for n := range b.N {
						_ = stream.Send(&pb.StreamRequest{Frame: &pb.Frame{Detections: frames[n%len(frames)].Detections}})
						if reply, err := stream.Recv(); err != nil || reply.Refusal != nil {
							b.Errorf("got %v, %v", reply, err)
							return
						}
					}
				})
			}
			clients.Wait()
			b.StopTimer()
			reportPeople(b, cameras*crowd)
		})
	}
}

func BenchmarkBatch(b *testing.B) {
	const frames = 1000
	s, conn := benchServer(b)
	client, clip := pb.NewScoringServiceClient(conn), squareClip(frames)
	_, people := trajectories(square, frames)
	body := protojson.MarshalOptions{}.Format(people)
	for name, call := range map[string]func() error{
		"ScoreClip":         func() error { _, err := client.ScoreClip(b.Context(), clip); return err },
		"ScoreTrajectories": func() error { _, err := client.ScoreTrajectories(b.Context(), people); return err },
		"JSON": func() error {
			if code, text := fetch(b, "http://"+s.HTTPAddr()+scoringPath+"ScoreTrajectories", body); code != http.StatusOK {
				return fmt.Errorf("%d %s", code, text)
			}
			return nil
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(b, call())
			}
			reportPeople(b, frames*crowd)
		})
	}
}
