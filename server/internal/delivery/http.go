package delivery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	// maxAnswerBytes is how much of an answer is read, so that its connection can be used again.
	maxAnswerBytes = 64 << 10
	longestPause   = time.Hour
)

// endpoint is a URL that takes POST requests.
type endpoint struct {
	url    string
	client *http.Client
}

func newEndpoint(address string) endpoint {
	return endpoint{address, &http.Client{
		Transport: http.DefaultTransport.(*http.Transport).Clone(),
		// Following a redirect would turn the POST into a GET without the event, and count that as delivered.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// post returns the status of a 2xx answer, and any other answer as a *rejection.
func (e endpoint) post(ctx context.Context, header http.Header, body []byte) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return "", withoutURL(err)
	}
	request.Header = header
	response, err := e.client.Do(request)
	if err != nil {
		return "", withoutURL(err)
	}
	defer response.Body.Close()
	// The status alone decides, so a body that breaks off is no error.
	explanation, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	status := fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode))
	if response.StatusCode/100 == 2 {
		return status, nil
	}
	rejected := &rejection{
		answer:     "the receiver answered " + status,
		permanent:  blamesMessage(response.StatusCode),
		retryAfter: retryAfter(response.Header.Get("Retry-After"), time.Now()),
	}
	// Other answers, such as a page that was not found, tend to repeat the URL.
	if explanation = bytes.TrimSpace(explanation); rejected.permanent && len(explanation) > 0 {
		rejected.answer += fmt.Sprintf(": %.200q", explanation)
	}
	return "", rejected
}

func (e endpoint) Close() { e.client.CloseIdleConnections() }

// withoutURL keeps a URL, which is often a webhook's secret, out of the log.
func withoutURL(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %v", sendTimeout)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}

// blamesMessage reports whether a status refuses the message itself. 401, 403 and 404 do not:
// proxies give them while a receiver restarts, and the same message passes once a key is put right.
func blamesMessage(status int) bool {
	switch status {
	case http.StatusBadRequest, http.StatusNotAcceptable, http.StatusGone, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity:
		return true
	}
	return false
}

// retryAfter reads a Retry-After header, which holds seconds or a date (RFC 9110, section 10.2.3). Anything else is 0.
func retryAfter(value string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, longestPause)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(date.Sub(now), 0), longestPause)
	}
	return 0
}
