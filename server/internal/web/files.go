package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"
)

//go:embed static
var files embed.FS

//go:embed static/index.html
var index string

// securityPolicy lets the page load nothing from elsewhere, and run no inline script but those of index.html.
var securityPolicy = "default-src 'self'; script-src 'self'" + inlineScriptHashes(index) +
	"; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func inlineScriptHashes(html string) string {
	// Browsers turn a Windows checkout's line ends into line feeds before they hash a script.
	html = strings.ReplaceAll(html, "\r\n", "\n")
	var hashes strings.Builder
	for _, script := range regexp.MustCompile(`<script[^>]*>([^<]+)</script>`).FindAllStringSubmatch(html, -1) {
		sum := sha256.Sum256([]byte(script[1]))
		hashes.WriteString(" 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'")
	}
	return hashes.String()
}

func serveIndex(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, files, "static/index.html")
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/") {
		http.NotFound(w, r)
		return
	}
	http.FileServerFS(files).ServeHTTP(w, r)
}
