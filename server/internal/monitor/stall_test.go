package monitor

import (
	"io"
	"net"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// gatedWriter hangs for as long as its gate is locked.
type gatedWriter struct {
	io.Writer
	gate *sync.RWMutex
}

func (w gatedWriter) Write(data []byte) (int, error) {
	w.gate.RLock()
	defer w.gate.RUnlock()
	return w.Writer.Write(data)
}

// stallableStore is an outside NATS server that hears nothing while the gate is locked.
func stallableStore(t *testing.T) (store.Options, *sync.RWMutex) {
	nats := must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
	}))
	nats.Start()
	listener, gate := must(net.Listen("tcp", "127.0.0.1:0")), new(sync.RWMutex)
	t.Cleanup(func() { _ = listener.Close(); nats.Shutdown(); nats.WaitForShutdown() })
	eventually(t, "NATS listens", func() bool { return nats.Addr() != nil })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream, err := net.Dial("tcp", nats.Addr().String())
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(gatedWriter{upstream, gate}, client); _ = upstream.Close() }()
			go func() { _, _ = io.Copy(client, upstream); _ = client.Close() }()
		}
	}()
	return store.Options{URL: "nats://" + listener.Addr().String(), EventMiB: 16, RecordingMiB: 16}, gate
}

// The store stays stalled until all the frames are answered, so a frame that waited for it would hang the test.
func TestAStalledStoreHoldsUpNoFrameAndLosesNothing(t *testing.T) {
	t.Parallel()
	options, gate := stallableStore(t)
	r := start(t, Options{Store: options, Record: true})
	p := r.attach("door").loaded(t)
	p.play(500, 0.1)
	learned := p.stream.Calibration().Status().Observed
	p.leave(t)

	gate.Lock()
	p = r.attach("door")
	p.incident()
	if len(p.events) > 0 {
		t.Errorf("announced before it was stored: %v", p.events)
	}
	eventually(t, "health and metrics show the stall", func() bool {
		return r.store.Health() != nil && r.metric("skelwatch_store_queued_events") >= 2
	})
	gate.Unlock()

	if got := p.loaded(t).stream.Calibration().Status().Observed; got != learned {
		t.Errorf("the calibration that came late has %v, want the stored one's %v", got, learned)
	}
	eventually(t, "the event is announced", func() bool {
		p.play(1, 0.1)
		return len(p.events) > 0 && p.events[len(p.events)-1].GetPhase() == pb.EventPhase_EVENT_PHASE_END
	})
	must(r.GetEvent(t.Context(), &pb.GetEventRequest{Id: p.events[0].GetId()}))
}
