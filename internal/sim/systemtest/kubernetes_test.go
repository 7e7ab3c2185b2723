//go:build integration

package systemtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const chart = root + "/deploy/helm/skelwatch"

// operatorKind stands in for one of the Prometheus Operator's definitions. It accepts any content.
const operatorKind = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

// startKubernetes starts an API server without nodes, and points kubectl and helm at it.
func startKubernetes(t *testing.T) {
	etcd := "http://" + freeAddress(t)
	peer := "http://" + freeAddress(t)
	api := freeAddress(t)
	dir := t.TempDir()
	launch(t, nil, "etcd", "--data-dir", filepath.Join(dir, "etcd"),
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	keyBlock := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	keyFile := write(t, "key.pem", string(pem.EncodeToMemory(keyBlock)))
	token := rand.Text()
	launch(t, nil, "kube-apiserver", "--etcd-servers", etcd, "--cert-dir", dir,
		"--bind-address=127.0.0.1", "--secure-port", port(api), "--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=127.96.0.0/24",
		"--token-auth-file", write(t, "tokens.csv", token+",admin,1,system:masters\n"),
		"--service-account-issuer=https://"+api,
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile)
	t.Setenv("HOME", dir)
	t.Setenv("KUBECONFIG", write(t, "config", fmt.Sprintf(`
apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: %q}}]
users: [{name: test, user: {token: %s}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
`, api, filepath.Join(dir, "apiserver.crt"), token)))
	eventually(t, "the API server", func() error { return exec.Command("kubectl", "get", "--raw", "/readyz").Run() })
}

func TestChart(t *testing.T) {
	startKubernetes(t)
	run(t, "kubectl", "apply", "-f", write(t, "kinds.yaml",
		fmt.Sprintf(operatorKind, "ServiceMonitor", "servicemonitor")+
			fmt.Sprintf(operatorKind, "PrometheusRule", "prometheusrule")))
	run(t, "kubectl", "wait", "--for=condition=Established", "crd", "--all")
	run(t, "kubectl", "create", "namespace", "video")
	run(t, "kubectl", "label", "namespace", "video", "pod-security.kubernetes.io/warn=restricted")

	for _, test := range []struct {
		release, values string
		kinds           []string
	}{
		{
			"single", "tokensSecret=tokens,settings.max-streams=2000," +
				"settings.webhooks[0].name=chat,settings.webhooks[0].url=http://127.0.0.1:1,settings.webhooks[0].body.text=Alarm",
			[]string{"ConfigMap", "Deployment", "PersistentVolumeClaim", "Service"},
		},
		{
			"cluster", `tokensSecret=tokens,tlsSecret=tls,nats.url=nats://a:4222\,nats://b:4222,` +
				"nats.credentialsSecret=nats,autoscaling.enabled=true," +
				"monitoring.enabled=true,monitoring.tokenSecret=scrape,monitoring.labels.release=prometheus",
			[]string{
				"ConfigMap", "Deployment", "HorizontalPodAutoscaler", "PodDisruptionBudget",
				"PrometheusRule", "Service", "ServiceMonitor",
			},
		},
	} {
		t.Run(test.release, func(t *testing.T) {
			release := []string{test.release, chart, "--namespace=video", "--set", "image=skelwatch:test," + test.values}
			// A pod that breaks the restricted security standard is a warning, and so is a deprecated field.
			manifest := write(t, "manifest.yaml", run(t, append([]string{"helm", "template"}, release...)...))
			run(t, "kubectl", "create", "--namespace=video", "--dry-run=server", "--validate=strict",
				"--warnings-as-errors", "-f", manifest)
			run(t, append([]string{"helm", "install"}, release...)...)
			installed := run(t, "kubectl", "get", "--namespace=video", "-f", manifest, "-o", "jsonpath={.items[*].kind}")
			kinds := strings.Fields(installed)
			slices.Sort(kinds)
			if !slices.Equal(kinds, test.kinds) {
				t.Errorf("installed %v, want %v", kinds, test.kinds)
			}
		})
	}

	t.Run("rules arrive whole", func(t *testing.T) {
		rules := run(t, "kubectl", "get", "--namespace=video", "prometheusrule/cluster-skelwatch", "-o", "jsonpath={.spec}")
		want := fmt.Sprintf(" %d rules found", strings.Count(read(t, rulesFile), "- alert:"))
		if got := run(t, "promtool", "check", "rules", write(t, "rules.json", rules)); !strings.Contains(got, want) {
			t.Errorf("got %q, want%s", got, want)
		}
	})

	// No kubelet runs here, so the test does its part: mount the files, start the program, probe it.
	t.Run("the pod's command serves", func(t *testing.T) {
		type probe struct{ HTTPGet struct{ Path string } }
		var container struct {
			Args                                        []string
			StartupProbe, LivenessProbe, ReadinessProbe probe
		}
		get := func(object, path string) string {
			return run(t, "kubectl", "get", "--namespace=video", object+"/single-skelwatch", "-o", "jsonpath="+path)
		}
		must(t, json.Unmarshal([]byte(get("deployment", "{.spec.template.spec.containers[0]}")), &container))
		http := freeAddress(t)
		mounts := strings.NewReplacer(":7420", freeAddress(t), ":7421", http, "/var/lib/skelwatch", t.TempDir(),
			"/etc/skelwatch/settings/config.yaml", write(t, "config.yaml", get("configmap", `{.data.config\.yaml}`)),
			"/etc/skelwatch/tokens/tokens", write(t, "tokens", rand.Text()+" stream\n"))
		argv := []string{"skelwatchd"}
		for _, arg := range container.Args {
			argv = append(argv, mounts.Replace(arg))
		}
		launch(t, nil, argv...)
		for _, probe := range []probe{container.StartupProbe, container.LivenessProbe, container.ReadinessProbe} {
			awaitPage(t, "http://"+http+probe.HTTPGet.Path)
		}
	})
}

func TestChartRefusesUnsafeValues(t *testing.T) {
	for values, want := range map[string]string{
		"image=x":                           "tokensSecret",
		"image=x,tokensSecret=t,replicas=2": "nats.url",
		"image=x,tokensSecret=t,monitoring.enabled=true": "monitoring.tokenSecret",
	} {
		output, err := exec.Command("helm", "template", chart, "--set", values).CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) {
			t.Errorf("--set %s: got %v, %s; want a refusal that names %s", values, err, output, want)
		}
	}
}
