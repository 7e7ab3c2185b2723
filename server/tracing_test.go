package server_test

import (
	"context"
	"encoding/hex"
	"net"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

type collector struct {
	otlp.UnimplementedTraceServiceServer
	exports chan *otlp.ExportTraceServiceRequest
}

func (c collector) Export(
	_ context.Context, request *otlp.ExportTraceServiceRequest,
) (*otlp.ExportTraceServiceResponse, error) {
	c.exports <- request
	return &otlp.ExportTraceServiceResponse{}, nil
}

func TestSpansJoinTheCallersTrace(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	received, outside := collector{exports: make(chan *otlp.ExportTraceServiceRequest, 1)}, grpc.NewServer()
	otlp.RegisterTraceServiceServer(outside, received)
	go func() { _ = outside.Serve(listener) }()
	defer outside.Stop()

	const trace = "0123456789abcdef0123456789abcdef"
	s := servertest.Start(t, server.Settings{OTLPEndpoint: "http://" + listener.Addr().String()})
	fetch(t, "http://"+s.HTTPAddr()+scoringPath+"GetModel", "{}", "traceparent", "00-"+trace+"-0123456789abcdef-01")
	must(t, s.Stop())
	select {
	case export := <-received.exports:
		span := export.ResourceSpans[0].ScopeSpans[0].Spans[0]
		if span.Name != "skelwatch.v1.ScoringService/GetModel" || hex.EncodeToString(span.TraceId) != trace {
			t.Errorf("got %v", span)
		}
	default:
		t.Error("no span was exported")
	}
}
