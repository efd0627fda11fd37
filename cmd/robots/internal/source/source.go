// Package source gets the robots.txt that an argument or a URL stands for, from a file,
// a folder or a site, and reads it as each crawler would.
//
// There are two readings. Ours is that of package robots, which honours what a site meant.
// Google's forgives less, and also differs in how it fetches. A [Site] has those that its
// crawlers need.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/cmd/robots/internal/urllist"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/date"
	"github.com/robots/robots/internal/login"
)

// A Loader opens files and fetches from sites. It is safe for concurrent use.
type Loader struct {
	Stdin   io.Reader // the file named "-"
	Web     http.RoundTripper
	Agent   string        // the crawler that the user named, or ""
	Timeout time.Duration // for one robots.txt; 0 means 30 seconds

	// Logins has the user name and password of each origin that the user gave one for.
	Logins login.Set
}

// UserAgent is what requests are sent with. The command takes a crawler's name only if it is told to.
func (l *Loader) UserAgent() string {
	if l.Agent == "" || agent.Token(l.Agent) == agent.Any {
		return "go-robots (+https://github.com/robots/robots)"
	}
	return l.Agent
}

// Transport returns the transport for all requests. It sends each origin its login.
func (l *Loader) Transport() http.RoundTripper {
	return login.Transport{Base: l.Web, Logins: &l.Logins}
}

// Open opens a file, or standard input for "-".
func (l *Loader) Open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(l.Stdin), nil
	}
	f, err := os.Open(name)
	err = hidePassword(err)
	if errors.Is(err, fs.ErrNotExist) && urllist.LooksLikeSite(name) {
		return nil, fmt.Errorf(`%w (for a site, start with "https://")`, err)
	}
	return f, err
}

// hidePassword is for the error about a file that was meant as a URL, as "qa:secret@a.test" is.
func hidePassword(err error) error {
	if failed := new(fs.PathError); errors.As(err, &failed) && filepath.VolumeName(failed.Path) == "" {
		failed.Path = login.Redact(failed.Path)
	}
	return err
}

// A File is a robots.txt that was asked for, before it is parsed.
type File struct {
	Name    string // of the file, or the URL that was fetched
	Status  int    // 0 for a local file
	Body    []byte
	Failure error // why the site is unreachable
	IsLoop  bool  // its redirects go on for so long that to Google there is no file
}

// readFile reads one byte more than counts, so that the parser can tell a file that is too large.
func readFile(name string, r io.Reader) (File, error) {
	body, err := io.ReadAll(io.LimitReader(r, robots.MaxSize+1))
	return File{Name: name, Body: body}, err
}

// Load gets the robots.txt that a file's name or a URL stands for, as Google would or as we do.
// A site that is unreachable is no error, but a File with a Failure.
func (l *Loader) Load(ctx context.Context, name string, asGoogle bool) (File, error) {
	if urllist.IsURL(name) {
		d, err := l.download(ctx, name, Ways{Ours: !asGoogle, Google: asGoogle})
		return d.file(asGoogle), err
	}
	r, err := l.Open(name)
	if err != nil {
		return File{}, err
	}
	defer r.Close()
	return readFile(name, r)
}

// Site is Load and Read, in each of ways.
func (l *Loader) Site(ctx context.Context, name string, ways Ways) (*Site, error) {
	if !urllist.IsURL(name) {
		f, err := l.Load(ctx, name, false)
		if err != nil {
			return nil, err
		}
		return newSite(f, f, ways), nil
	}
	first, err := l.download(ctx, name, ways)
	ours := first
	if err == nil && ways.Ours && ways.Google && first.setsCookie { // only then can our own fetch end differently
		ours, err = l.download(ctx, name, Ways{Ours: true})
	}
	if err != nil {
		return nil, err
	}
	site := newSite(ours.file(false), first.file(true), ways)
	site.retryAfter = max(date.RetryAfter(first.Header), date.RetryAfter(ours.Header))
	return site, nil
}
