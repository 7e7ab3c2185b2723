// Package links makes the URLs that go with an event: its page, its picture and its footage.
package links

import (
	"errors"
	"net"
	"net/url"
	"os"
	"strings"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// For returns an event's links. base is the web page's public URL, and footage the camera's template, if it has one.
func For(base, footage string, event *pb.Event) *pb.EventLinks {
	base = strings.TrimRight(base, "/")
	id := url.PathEscape(event.GetId())
	links := &pb.EventLinks{Page: base + "/#/event/" + id, Picture: base + "/events/" + id + "/picture.png"}
	// Templates are checked when they are set, and an alarm is worth sending without its footage.
	links.Footage, _ = expandFootage(footage, event)
	return links
}

// CameraPage is the URL of a camera on the web page.
func CameraPage(base, camera string) string {
	return strings.TrimRight(base, "/") + "/#/camera/" + Escape(camera)
}

// DefaultBase is the URL of the web page that is served on an address, for a server that was told no other.
func DefaultBase(address string, tls bool) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host, _ = os.Hostname()
	}
	base := url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
	if tls {
		base.Scheme = "https"
	}
	return base.String()
}

// CheckBase says what is wrong with a public URL. The empty one is valid, and stands for the default.
func CheckBase(base string) error {
	if base != "" && (!isWebURL(base) || strings.ContainsAny(base, "?#")) {
		return errors.New("want a URL such as https://watch.example.org, without a query")
	}
	return nil
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Hostname() != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

// Escape percent-encodes text so that it is one value in any part of a URL, or one level of an MQTT topic.
func Escape(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}
