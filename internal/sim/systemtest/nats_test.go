//go:build integration

package systemtest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// natsCluster is three nats-server processes, by name.
type natsCluster struct {
	url     string
	servers map[string]*process
}

func startNATS(t *testing.T) *natsCluster {
	routes := []string{"nats://" + freeAddress(t), "nats://" + freeAddress(t), "nats://" + freeAddress(t)}
	cluster := &natsCluster{servers: map[string]*process{}}
	var urls []string
	for _, route := range routes {
		address := freeAddress(t)
		name := "nats-" + port(address)
		cluster.servers[name] = launch(t, nil, "nats-server", "--name", name,
			"--addr=127.0.0.1", "--port", port(address), "--jetstream", "--store_dir", t.TempDir(),
			"--cluster_name=test", "--cluster", route, "--routes", strings.Join(routes, ","))
		urls = append(urls, "nats://"+address)
	}
	cluster.url = strings.Join(urls, ",")
	return cluster
}

// processes lists the servers by name.
func (c *natsCluster) processes() (servers []*process) {
	for _, name := range slices.Sorted(maps.Keys(c.servers)) {
		servers = append(servers, c.servers[name])
	}
	return servers
}

// eventLeader is the server whose loss hurts most.
func (c *natsCluster) eventLeader(t *testing.T) *process {
	conn, err := nats.Connect(c.url, nats.Timeout(patience))
	must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	must(t, err)
	var leader *process
	eventually(t, "a leader", func() error {
		events, err := js.Stream(t.Context(), "SKELWATCH_EVENTS")
		if err != nil {
			return err
		}
		leader = c.servers[events.CachedInfo().Cluster.Leader]
		return expect(leader != nil, "there is none")
	})
	return leader
}
