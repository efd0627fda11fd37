package main

// This file opens what an argument names: a file, standard input or a URL.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/scan"
)

func isURL(name string) bool {
	_, _, ok := normal.SplitURL(name)
	return ok
}

// locationOf returns the URL of the robots.txt that governs rawURL.
func locationOf(rawURL string) (string, error) {
	origin, err := originOf(rawURL)
	if err != nil {
		return "", fmt.Errorf("%s is an unusable URL: %w", rawURL, err)
	}
	return origin + "/robots.txt", nil
}

// open opens a file, or standard input for "-".
func (a *app) open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(a.stdin), nil
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) && a.dir == "" && looksLikeSite(name) {
		return nil, fmt.Errorf(`%w (for a site, start with "https://")`, err)
	}
	return f, err
}

func looksLikeSite(name string) bool {
	host, _, _ := strings.Cut(name, "/")
	return !slices.Contains([]string{"", ".", ".txt", ".xml", ".gz", ".csv", ".tsv", ".html"}, path.Ext(host)) && !strings.ContainsAny(host, " \t")
}

// A source is a robots.txt that was asked for.
type source struct {
	name    string // the file, or the URL that was fetched
	status  int
	body    []byte
	failure error // why the site is unreachable
	isLoop  bool  // its redirects never end, which to Google means that there is no file
}

func (a *app) loadFile(name string) (source, error) {
	r, err := a.open(name)
	if err != nil {
		return source{}, err
	}
	defer r.Close()
	body, err := io.ReadAll(io.LimitReader(r, robots.MaxSize+1))
	return source{name: name, body: body}, err
}

// load fails only for an unreadable file or an unusable URL.
func (a *app) load(name string) (s source, err error) {
	if !isURL(name) {
		return a.loadFile(name)
	}
	location, err := locationOf(name)
	if err != nil {
		return s, err
	}
	// A copy elsewhere, such as a draft in a repository, is taken as named.
	_, rest, _ := normal.SplitURL(name)
	file, _, _ := strings.Cut(rest, "?")
	if strings.HasSuffix(file, "/robots.txt") {
		location = strings.TrimSuffix(location, "/robots.txt") + rest
	}
	resp, err := request.Get(context.Background(), a.newClient(), a.userAgent(), location, nil)
	switch {
	case a.asGoogle && errors.Is(err, request.ErrLoop):
		return source{name: location, isLoop: true}, nil
	case err != nil, a.asGoogle && (request.IsSuccess(resp.Status) || request.NoFileForGoogle(resp.Status)):
	case !request.IsAnswer(resp.Status, resp.Body):
		err = request.StatusError(resp.Status)
	case bytes.HasPrefix(resp.Body, []byte(input.GzipMark)):
		err = scan.ErrGzip
	}
	return source{name: location, status: resp.Status, body: resp.Body, failure: err}, nil
}
