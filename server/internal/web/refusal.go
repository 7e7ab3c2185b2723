package web

import (
	_ "embed"
	"html/template"
	"net/http"
	"strings"
)

//go:embed refusal.html
var refusalText string

var refusalPage = template.Must(template.New("refusal").Parse(refusalText))

// Refuse explains a refusal to a person, if the request is a browser's for a page. Otherwise it reports false.
func Refuse(w http.ResponseWriter, r *http.Request, code int, message string) bool {
	if r.Method != http.MethodGet || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		return false
	}
	aboutToken := code == http.StatusUnauthorized || strings.Contains(message, "token")
	if aboutToken && r.URL.Query().Has("signin") {
		// A browser keeps sending the password that it has, and asks for another only after this answer.
		code = http.StatusUnauthorized
		w.Header().Set("WWW-Authenticate", `Basic realm="skelwatch: any user name, and a token as the password"`)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.WriteHeader(code)
	// A browser that has left needs no answer.
	_ = refusalPage.Execute(w, map[string]any{"Message": message, "AboutToken": aboutToken})
	return true
}
