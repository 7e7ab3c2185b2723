package access

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var crossOrigin = http.NewCrossOriginProtection()

// AdmitHTTP is Admit for an HTTP request. It also refuses whatever another web site had a browser send.
func (g *Guard) AdmitHTTP(r *http.Request) (context.Context, error) {
	ctx := r.Context()
	// A site can point its own name at this machine (DNS rebinding), and is then of the same origin as the server.
	host := (&url.URL{Host: r.Host}).Hostname()
	if !g.authenticates() && !g.isTrustedHost(strings.ToLower(host)) {
		return ctx, status.Errorf(codes.PermissionDenied, "host name %q is not among --allowed-hosts", host)
	}
	// CrossOriginProtection lets every GET through. Only following a link should be.
	strict := *r
	if r.Header.Get("Sec-Fetch-Dest") != "document" {
		strict.Method = http.MethodPost
	}
	if crossOrigin.Check(&strict) != nil {
		return ctx, status.Error(codes.PermissionDenied, "requests from other web sites are refused")
	}
	target := r.URL.Path
	if strings.HasPrefix(path.Clean(target), "/grpc.") {
		// Health and reflection are gRPC's. Here such a path leads to the web page.
		target = "/"
	}
	return g.Admit(ctx, target, r.Header.Get("Authorization"), r.TLS)
}

// isTrustedHost reports whether host is a name that no stranger can point at this machine.
func (g *Guard) isTrustedHost(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		return true
	}
	// Names without a dot, such as a container's, are not in public DNS.
	if g.options.AllowUnauthenticated && !strings.Contains(host, ".") {
		return true
	}
	return slices.ContainsFunc(g.options.AllowedHosts, func(name string) bool { return strings.EqualFold(name, host) })
}
