package access

import (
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

// CheckHTTP is Check for an HTTP request. It also refuses whatever another web site had a browser send.
func (g *Guard) CheckHTTP(r *http.Request) error {
	// A site can point its own name at this machine (DNS rebinding), and is then of the same origin as the server.
	if host := (&url.URL{Host: r.Host}).Hostname(); !g.authenticates() && !g.ownName(strings.ToLower(host)) {
		return status.Errorf(codes.PermissionDenied, "host name %q is not among --allowed-hosts", host)
	}
	// CrossOriginProtection lets every GET through. Only following a link should be.
	strict := *r
	if r.Header.Get("Sec-Fetch-Dest") != "document" {
		strict.Method = http.MethodPost
	}
	if crossOrigin.Check(&strict) != nil {
		return status.Error(codes.PermissionDenied, "requests from other web sites are refused")
	}
	target := r.URL.Path
	if strings.HasPrefix(path.Clean(target), "/grpc.") {
		// Health and reflection are gRPC's. Here such a path leads to the web page.
		target = "/"
	}
	return g.Check(target, r.Header.Get("Authorization"), r.TLS)
}

// ownName reports whether no stranger can decide where host leads.
func (g *Guard) ownName(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		return true
	}
	// Names without a dot, such as a container's, are not in public DNS.
	if g.options.AllowUnauthenticated && !strings.Contains(host, ".") {
		return true
	}
	return slices.ContainsFunc(g.options.AllowedHosts, func(name string) bool { return strings.EqualFold(name, host) })
}
