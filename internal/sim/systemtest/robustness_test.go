//go:build integration

package systemtest

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/model"
)

// The robustness test follows etcd's. Cameras and operators make random requests while processes are killed, and after
// each crash the server's answers are compared with a model of what it has confirmed. The long form is
//
//	go test -tags integration -timeout 2h -v -run Robustness ./internal/sim/systemtest -crashes 200
//
// The seed fixes the requests and the faults. Where a kill falls among them also depends on the machine.
var (
	crashesFlag = flag.Int("crashes", 5, "crashes in each robustness test")
	seedFlag    = flag.Uint64("seed", 1, "seed of the robustness tests")
)

const (
	robustCameras = 3
	// settleEvery is the crashes after which the test waits for every event to end and to be delivered.
	settleEvery = 20
)

func TestRobustnessOnTheEmbeddedStore(t *testing.T) {
	newRobustness(t, nil, 1).run()
}

func TestRobustnessOnThreeNATSServers(t *testing.T) {
	newRobustness(t, startNATS(t), 2).run()
}

type robustness struct {
	t        *testing.T
	random   *rand.Rand
	nats     *natsCluster // nil with the embedded store
	replicas []*daemon
	conns    []*grpc.ClientConn
	cameras  []*modelCamera
	receiver *faultyReceiver
	watched  *ledger

	modelFile string
	models    [2]*model.Model
	// done counts what the test has done, by name.
	done *tally
}

func newRobustness(t *testing.T, nats *natsCluster, replicas int) *robustness {
	r := &robustness{
		t: t, random: rand.New(rand.NewPCG(*seedFlag, 0)), nats: nats, receiver: newFaultyReceiver(t),
		modelFile: filepath.Join(t.TempDir(), "model.safetensors"), done: &tally{counts: map[string]int{}},
		models: [2]*model.Model{model.Default(), model.Default().Clone()},
	}
	r.models[1].Weights[0] += 0.01
	must(t, r.models[0].Save(r.modelFile))
	flags := []string{"--model", r.modelFile, "--webhook", r.receiver.URL, "--event-mib=64", "--recording-mib=64"}
	if nats != nil {
		flags = append(flags, "--nats-url", nats.url, "--nats-replicas=3")
	}
	for range replicas {
		replica := startDaemon(t, flags...)
		r.replicas = append(r.replicas, replica)
		r.conns = append(r.conns, dialWithoutBackoff(t, replica.grpc))
	}
	for i := range robustCameras {
		// With two replicas, a camera streams to one and is managed through the other.
		streams, manages := r.conns[i%replicas], r.conns[(i+1)%replicas]
		r.cameras = append(r.cameras, newModelCamera(r, fmt.Sprint("camera-", i), streams, manages))
	}
	r.checkAll()
	r.watched = watch(t, dial(t, r.replicas[0].grpc))
	return r
}

func dialWithoutBackoff(t *testing.T, address string) *grpc.ClientConn {
	retry := backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1, MaxDelay: 20 * time.Millisecond}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retry, MinConnectTimeout: patience}))
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func (r *robustness) run() {
	for crash := 1; crash <= *crashesFlag; crash++ {
		r.trafficAndCrash()
		r.checkAll()
		if crash%settleEvery == 0 || crash == *crashesFlag {
			r.settle()
		}
		if r.t.Failed() {
			r.t.Fatalf("failed at crash %d with -seed %d", crash, *seedFlag)
		}
	}
	r.t.Logf("%d crashes with -seed %d: %v", *crashesFlag, *seedFlag, r.done.counts)
	for _, name := range []string{"announced revision", "mark", "delete", "revision found delivered"} {
		if r.done.counts[name] == 0 {
			r.t.Errorf("the test proves little, because it had no %q", name)
		}
	}
}

// trafficAndCrash kills while every camera is in the middle of its requests, and starts the victims again.
func (r *robustness) trafficAndCrash() {
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	steps := make(chan struct{})
	var running sync.WaitGroup
	for _, camera := range r.cameras {
		random := rand.New(rand.NewPCG(r.random.Uint64(), 0))
		running.Go(func() { camera.work(ctx, random, steps) })
	}
	for range 5 + r.random.IntN(40) {
		select {
		case <-steps:
		case <-time.After(patience):
			r.t.Errorf("no request has succeeded for %v", patience)
			cancel()
			running.Wait()
			return
		}
		r.injectFault()
	}
	running.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-steps:
			case <-ctx.Done():
			}
		}
	})
	time.Sleep(time.Duration(r.random.Int64N(int64(5 * time.Millisecond))))
	victims := r.chooseVictims()
	for _, victim := range victims {
		victim.stop(syscall.SIGKILL)
	}
	// Requests meet the outage for a moment.
	time.Sleep(time.Duration(r.random.Int64N(int64(50 * time.Millisecond))))
	cancel()
	running.Wait()
	for _, victim := range victims {
		victim.start()
	}
	for _, replica := range r.replicas {
		replica.awaitReady()
	}
}

// injectFault now and then reloads the model, or changes how the webhook answers.
func (r *robustness) injectFault() {
	switch r.random.IntN(20) {
	case 0:
		must(r.t, r.models[r.random.IntN(2)].Save(r.modelFile))
		for _, replica := range r.replicas {
			must(r.t, replica.cmd.Process.Signal(syscall.SIGHUP))
		}
		r.done.add("reload", 1)
	case 1, 2:
		answers := []int32{http.StatusOK, http.StatusOK, http.StatusBadRequest, http.StatusTooManyRequests,
			http.StatusInternalServerError, hangUp}
		r.receiver.answer.Store(answers[r.random.IntN(len(answers))])
		r.done.add("change of the webhook's answer", 1)
	}
}

func (r *robustness) chooseVictims() []*process {
	replica := r.replicas[r.random.IntN(len(r.replicas))].process
	choice := r.random.IntN(10)
	if r.nats == nil || choice < 5 {
		r.done.add("kill of skelwatchd", 1)
		return []*process{replica}
	}
	servers := r.nats.processes()
	one := servers[r.random.IntN(len(servers))]
	switch {
	case choice < 7:
		r.done.add("kill of one NATS server", 1)
		return []*process{one}
	case choice < 9:
		r.done.add("kill of skelwatchd and one NATS server", 1)
		return []*process{one, replica}
	}
	r.done.add("kill of skelwatchd and all NATS servers", 1)
	return append(slices.Clone(servers), replica)
}

// checkAll compares the server with the model. It asks again only while the store does not answer.
func (r *robustness) checkAll() {
	for _, camera := range r.cameras {
		eventually(r.t, "the store", func() error { return camera.check(r.t.Context()) })
	}
	var records []*pb.BackupRecord
	eventually(r.t, "a backup", func() error {
		records = nil
		stream, err := pb.NewBackupServiceClient(r.conns[0]).Backup(r.t.Context(), &pb.BackupRequest{})
		for err == nil {
			var response *pb.BackupResponse
			response, err = stream.Recv()
			records = append(records, response.GetRecord())
		}
		return expect(err == io.EOF, "%v", err) //nolint:errorlint // gRPC does not wrap it.
	})
	for _, camera := range r.cameras {
		camera.checkBackup(records)
	}
}

// settle waits, with no camera streaming, until every event has ended, and each revision that a stream announced
// has reached the watcher and the webhook.
func (r *robustness) settle() {
	r.receiver.answer.Store(http.StatusOK)
	events, deliveries := pb.NewEventServiceClient(r.conns[0]), pb.NewDeliveryServiceClient(r.conns[0])
	eventually(r.t, "every event to end", func() error {
		open, err := events.ListEvents(r.t.Context(), &pb.ListEventsRequest{Open: true})
		return expect(err == nil && open.GetTotal() == 0, "%d are open: %v", open.GetTotal(), err)
	})
	r.checkAll()
	due := newLedger()
	for _, camera := range r.cameras {
		camera.addConfirmedRevisions(due)
	}
	r.watched.awaitAll(r.t, "the watcher", due)
	eventually(r.t, "the webhook", func() error {
		setAside := &pb.ResendDeliveriesRequest{Filter: &pb.DeliveryFilter{SetAside: true}}
		if _, err := deliveries.ResendDeliveries(r.t.Context(), setAside); err != nil {
			return err
		}
		return r.receiver.accepted.hasAll(due)
	})
	r.done.add("revision found delivered", len(due.messages()))
}

// hangUp is the answer of a receiver that drops the connection.
const hangUp = -1

// faultyReceiver is a webhook that gives whatever answer it is told to.
type faultyReceiver struct {
	*httptest.Server
	answer   atomic.Int32
	accepted *ledger
}

func newFaultyReceiver(t *testing.T) *faultyReceiver {
	f := &faultyReceiver{accepted: newLedger()}
	f.answer.Store(http.StatusOK)
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		switch answer := int(f.answer.Load()); answer {
		case hangUp:
			panic(http.ErrAbortHandler)
		case http.StatusOK:
			f.accepted.addJSON(body)
		default:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(answer)
		}
	}))
	t.Cleanup(f.Close)
	return f
}

type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[name] += n
}
