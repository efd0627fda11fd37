package urllist

// This file is one item of a list, and tells whether it can be asked about.

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/robots/robots/internal/login"
	"github.com/robots/robots/internal/normal"
)

// A Target is an item of a list, or an argument that stands in place of one.
type Target struct {
	Text    string // as it was given, with any password
	Note    string // something to tell the user about how the list is read, or ""
	Problem error  // why its line or row is unusable
}

func (t *Target) addNote(note string) {
	if t.Note != "" && note != "" {
		t.Note += "; "
	}
	t.Note += note
}

// Origin returns the site whose robots.txt governs t. If t is no URL, the error ends in advice.
func (t Target) Origin(advice string) (string, error) {
	if t.Problem != nil {
		return "", t.Problem
	}
	origin, err := login.Origin(t.Text)
	if err != nil {
		return "", fmt.Errorf("%s: %w%s", quote(t.Text), err, t.advise(advice))
	}
	return origin, nil
}

// Check fails unless t is a path or a URL, which is all that a given robots.txt can be asked about.
// The parser would take "#N/A" for the home page with a fragment.
func (t Target) Check() error {
	if t.Problem != nil || strings.HasPrefix(t.Text, "/") || IsURL(t.Text) {
		return t.Problem
	}
	return fmt.Errorf(`%s is neither a path that starts with "/" nor a URL%s`, quote(t.Text), t.advise(""))
}

// advise names the commonest slip if t seems to have it, and otherwise returns the caller's advice.
func (t Target) advise(otherwise string) string {
	if LooksLikeSite(t.Text) {
		return `; add "https://" before it`
	}
	return otherwise
}

// IsURL reports whether text starts with a scheme and "://".
func IsURL(text string) bool {
	_, _, ok := normal.SplitURL(text)
	return ok
}

// LooksLikeSite reports whether text seems to be a URL that lacks its scheme, and not a file's name.
func LooksLikeSite(text string) bool {
	host, _, _ := strings.Cut(text, "/")
	isFile := slices.Contains([]string{"", ".", ".txt", ".xml", ".gz", ".csv", ".tsv", ".html"}, path.Ext(host))
	return !isFile && !strings.ContainsAny(host, " \t")
}

// quote prepares a line or a cell for a message. A password is hidden first, since the cut could leave half of one.
func quote(text string) string { return fmt.Sprintf("%.200q", login.Redact(text)) }
