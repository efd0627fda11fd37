package main

// This file opens what an argument names: a file, standard input or a URL.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/scan"
	"github.com/robots/robots/polite"
)

// userAgent is what requests are sent with.
func (a *app) userAgent() string {
	if agent.Token(a.agent) == agent.Any {
		return "go-robots (+https://github.com/robots/robots)"
	}
	return a.agent
}

func (a *app) newCache() *polite.Cache {
	return &polite.Cache{Client: &http.Client{Transport: a.transport, Timeout: a.timeout}, UserAgent: a.userAgent()}
}

func isURL(name string) bool {
	_, _, ok := normal.SplitURL(name)
	return ok
}

// open opens a file, or standard input for "-".
func (a *app) open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(a.stdin), nil
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) && looksLikeSite(name) {
		return nil, fmt.Errorf(`%w (for a site, start with "https://")`, err)
	}
	return f, err
}

func looksLikeSite(name string) bool {
	host, _, _ := strings.Cut(name, "/")
	return !slices.Contains([]string{"", ".", ".txt", ".xml", ".gz"}, path.Ext(host))
}

// A source is a robots.txt that was asked for.
type source struct {
	name    string // the file, or the URL that was fetched
	status  int
	body    []byte
	failure error // why the site is unreachable
}

// load fails only for an unreadable file or an unusable URL.
func (a *app) load(name string) (s source, err error) {
	if !isURL(name) {
		r, err := a.open(name)
		if err != nil {
			return s, err
		}
		defer r.Close()
		body, err := io.ReadAll(io.LimitReader(r, robots.MaxSize+1))
		return source{name: name, body: body}, err
	}
	location, err := robots.Location(name)
	if err != nil {
		return s, fmt.Errorf("%s is an unusable URL: %w", name, errors.Unwrap(err))
	}
	// A copy elsewhere, such as a draft in a repository, is taken as named.
	_, rest, _ := normal.SplitURL(name)
	file, _, _ := strings.Cut(rest, "?")
	if strings.HasSuffix(file, "/robots.txt") {
		location = strings.TrimSuffix(location, "/robots.txt") + rest
	}
	resp, err := request.Get(context.Background(), &http.Client{Transport: a.transport}, a.userAgent(), location, nil)
	if err == nil && !request.IsAnswer(resp.Status, resp.Body) {
		err = request.StatusError(resp.Status)
	}
	if err == nil && bytes.HasPrefix(resp.Body, []byte(input.GzipMark)) {
		err = scan.ErrGzip
	}
	return source{location, resp.Status, resp.Body, err}, nil
}

// policy parses the source, and notes what would make its verdicts a surprise.
func (a *app) policy(s source) *robots.Policy {
	var p *robots.Policy
	switch {
	case s.failure != nil:
		return robots.Unreachable(s.name, s.status, s.failure)
	case s.status != 0:
		p = robots.ParseResponse(s.name, s.status, bytes.NewReader(s.body))
	default:
		p = robots.Parse(bytes.NewReader(s.body))
	}
	if len(s.body) > 0 && p.Err() == nil && p.Records("user-agent") == nil {
		a.note(s.name + ` has no user-agent line, so it allows everything; if it should have one, try "robots lint"`)
	}
	if p.Truncated() {
		a.note(s.name + " is larger than 500 KiB, and the rest is ignored")
	}
	return p
}
