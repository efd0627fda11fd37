package source

// This file fetches a robots.txt, and says what the answer means to us and to Google.

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/scan"
)

// googleRedirects is how many redirects Google follows.
const googleRedirects = 5

// Origin returns the origin of a URL, or an error that names the URL without its password.
func Origin(rawURL string) (string, error) {
	origin, err := login.Origin(rawURL)
	if err != nil {
		return "", fmt.Errorf("%s is an unusable URL: %w", login.Redact(rawURL), err)
	}
	return origin, nil
}

// locationOf returns the URL of the robots.txt that rawURL stands for. That is its site's,
// unless it names a copy elsewhere, such as a draft in a repository.
func locationOf(rawURL string) (string, error) {
	origin, err := Origin(rawURL)
	_, rest, _ := normal.SplitURL(rawURL)
	if path, _, _ := strings.Cut(rest, "?"); strings.HasSuffix(path, "/robots.txt") {
		return origin + rest, err
	}
	return origin + "/robots.txt", err
}

// A download is what came of one request for a robots.txt.
type download struct {
	request.Response
	location   string
	err        error
	redirects  int
	setsCookie bool // on one of those redirects
}

// download fetches the file for rawURL. If Google is among the ways, it keeps no cookies, as Google keeps none.
// It fails for an unusable URL, or for an internal one that the chain in ctx may not reach.
func (l *Loader) download(ctx context.Context, rawURL string, ways Ways) (d download, err error) {
	d.location, err = locationOf(rawURL)
	if err != nil {
		return d, err
	}
	client := &http.Client{Transport: l.Transport(), Timeout: l.Timeout}
	if !ways.Google {
		client.Transport = request.RedirectCookies{Base: client.Transport}
	}
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		d.redirects, d.setsCookie = len(via), d.setsCookie || len(next.Response.Cookies()) > 0
		if len(via) >= request.MaxRedirects || !ways.Ours && len(via) > googleRedirects {
			return request.ErrLoop
		}
		return nil
	}
	d.Response, d.err = request.Get(ctx, client, l.UserAgent(), d.location, nil)
	return d, guard.RefusedStart(d.err)
}

func (d download) file(asGoogle bool) File {
	f := File{Name: d.location, Status: d.Status, Body: d.Body, Failure: d.err}
	switch {
	case asGoogle && d.redirects > googleRedirects:
		return File{Name: d.location, IsLoop: true}
	case d.err != nil:
	case asGoogle && (request.IsSuccess(d.Status) || request.NoFileForGoogle(d.Status)):
	case !request.IsAnswer(d.Status, d.Body): // as in a crawl, a 429 or a firewall's challenge is no answer
		f.Failure = request.StatusError(d.Status)
	case bytes.HasPrefix(d.Body, []byte(input.GzipMark)):
		f.Failure = scan.ErrGzip
	}
	return f
}
