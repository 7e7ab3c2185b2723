package delivery

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"text/template"

	"golang.org/x/net/http/httpguts"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// markups are the values of a webhook's escape setting: the markup that the receiver reads in a message's text.
var markups = map[string]func(string) string{
	"":      verbatim,
	"none":  verbatim,
	"html":  html.EscapeString,
	"slack": strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
}

func verbatim(text string) string { return text }

// requestTemplate makes a webhook's headers and body from an event.
// Values are escaped before a template sees them, so no template can forget to.
type requestTemplate struct {
	contentType string
	headers     map[string]*template.Template
	// body is nil for the event's own JSON, a *template.Template for text, and otherwise a JSON tree with templates
	// for its strings.
	body any
	// escape prepares a value for the body.
	escape func(string) string
}

func newRequestTemplate(settings Webhook) (*requestTemplate, error) {
	escapeMarkup, ok := markups[strings.ToLower(settings.Escape)]
	if !ok {
		return nil, fmt.Errorf("escape: %q is not slack, html or none", settings.Escape)
	}
	r := &requestTemplate{headers: map[string]*template.Template{}, escape: escapeMarkup}
	if err := r.parseHeaders(settings.Headers); err != nil {
		return nil, err
	}
	var err error
	if r.body, err = mapLeaves(settings.Body, parseLeaf); err != nil {
		return nil, err
	}
	// Rendering a sample finds a misspelt value now, and not with the first alarm.
	_, sample, err := r.render(trialEvent("test", "fall"))
	if err != nil {
		return nil, err
	}
	_, isText := r.body.(*template.Template)
	if r.contentType == "" {
		r.contentType = "application/json"
		isJSON := json.Valid(sample) && bytes.ContainsAny(sample, "{[")
		if isText && !isJSON {
			r.contentType = "text/plain; charset=utf-8"
		}
	}
	if isText {
		escapeSyntax := escapeFor(r.contentType)
		r.escape = func(value string) string { return escapeSyntax(escapeMarkup(value)) }
	}
	return r, nil
}

func (r *requestTemplate) parseHeaders(headers map[string]string) (err error) {
	for name, value := range headers {
		switch {
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return fmt.Errorf("header %q: its name or value has a character that HTTP does not allow", name)
		case strings.EqualFold(name, "Content-Type"):
			r.contentType = value
		default:
			if r.headers[name], err = template.New("header " + name).Parse(value); err != nil {
				return err
			}
		}
	}
	return nil
}

func parseLeaf(leaf any) (any, error) {
	if text, ok := leaf.(string); ok {
		return template.New("body").Parse(text)
	}
	return leaf, nil
}

// mapLeaves copies a tree that was read from YAML, with convert applied to each of its scalars.
func mapLeaves(node any, convert func(any) (any, error)) (_ any, err error) {
	switch node := node.(type) {
	case map[any]any:
		return nil, errors.New("body: every key must be text, and a value that starts with {{ needs quotes")
	case map[string]any:
		copied := make(map[string]any, len(node))
		for key, child := range node {
			if copied[key], err = mapLeaves(child, convert); err != nil {
				return nil, err
			}
		}
		return copied, nil
	case []any:
		copied := make([]any, len(node))
		for i, child := range node {
			if copied[i], err = mapLeaves(child, convert); err != nil {
				return nil, err
			}
		}
		return copied, nil
	}
	return convert(node)
}

// escapeFor returns what makes a value safe within a body of some content type.
func escapeFor(contentType string) func(string) string {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	switch {
	case strings.HasSuffix(mediaType, "json"):
		return func(value string) string {
			// Encoding a string cannot fail.
			quoted, _ := json.Marshal(value)
			return string(quoted[1 : len(quoted)-1])
		}
	case strings.HasSuffix(mediaType, "xml"), strings.HasSuffix(mediaType, "html"):
		return html.EscapeString
	case mediaType == "application/x-www-form-urlencoded":
		return url.QueryEscape
	}
	return verbatim
}

func (r *requestTemplate) render(event *pb.Event) (http.Header, []byte, error) {
	header := http.Header{"Content-Type": {r.contentType}}
	values := newTemplateValues(event, verbatim)
	for name, value := range r.headers {
		text, err := execute(value, values)
		if err != nil {
			return nil, nil, err
		}
		// A value with line breaks or beyond ASCII becomes an encoded word (RFC 2047). Others stay as they are.
		header.Set(name, mime.BEncoding.Encode("UTF-8", text))
	}
	body, err := r.renderBody(event)
	return header, body, err
}

func (r *requestTemplate) renderBody(event *pb.Event) ([]byte, error) {
	values := newTemplateValues(event, r.escape)
	switch body := r.body.(type) {
	case nil:
		return encodeEvent(event)
	case *template.Template:
		text, err := execute(body, values)
		return []byte(text), err
	}
	tree, err := mapLeaves(r.body, func(leaf any) (any, error) {
		if text, ok := leaf.(*template.Template); ok {
			return execute(text, values)
		}
		return leaf, nil
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(tree)
}

func execute(t *template.Template, values templateValues) (string, error) {
	var text strings.Builder
	err := t.Execute(&text, values)
	return text.String(), err
}
