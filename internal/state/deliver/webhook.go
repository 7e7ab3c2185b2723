package deliver

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

type webhook struct {
	url    string
	secret []byte
	client *http.Client
}

func newWebhook(address, secret string) (*webhook, error) {
	if _, err := parseURL(address, "http", "https"); err != nil {
		return nil, err
	}
	// Following a redirect would turn the POST into a GET without the event, and count that as delivered.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &webhook{address, []byte(secret), client}, nil
}

func (w *webhook) Send(ctx context.Context, event *pb.Event) error {
	body, err := encode(event)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", fmt.Sprint(event.GetId(), ".", event.GetRevision()))
	if len(w.secret) > 0 {
		mac := hmac.New(sha256.New, w.secret)
		mac.Write(body)
		request.Header.Set("Skelwatch-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	response, err := w.client.Do(request)
	if err != nil {
		// A webhook's URL is often its secret, so it stays out of the log.
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			return withURL.Err
		}
		return err
	}
	defer func() { _ = response.Body.Close() }()
	// Reading the body lets the connection be used again.
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %s", response.Status)
	}
	return nil
}

func (w *webhook) Close() { w.client.CloseIdleConnections() }
