package main

// This file takes the targets of "check" and "page" from arguments and lists.

import (
	"errors"
	"fmt"
	"io"

	"github.com/robots/robots"
)

// A target is an argument, or an item of a list.
type target struct {
	Text    string
	note    string // for standard error, about how its list is read
	problem error  // why its line or row is unusable
}

// check fails if t is no target, given a decision that r made on it.
func (t target) check(d robots.Decision, r *reading) error {
	if t.problem != nil || d.Err == nil || d.Err == r.policy.Err() {
		return t.problem
	}
	return fmt.Errorf(`%.200q is neither a path that starts with "/" nor a URL%s`, t.Text, t.advice(""))
}

// origin returns the site whose file governs t. Any advice is for a target that is no URL.
func (t target) origin(advice string) (string, error) {
	origin, err := originOf(t.Text)
	if t.problem == nil && err != nil {
		return "", fmt.Errorf("%.200q: %w%s", redact(t.Text), err, t.advice(advice))
	}
	return origin, t.problem
}

func (t target) advice(otherwise string) string {
	if looksLikeSite(t.Text) {
		return `; add "https://" before it`
	}
	return otherwise
}

const giveURLOrFile = "; give a URL, or -file and a path"

// readTargets calls take for each argument, and for each item of list in place of "-". It
// calls beforeRead before it may have to wait for the list, and stops if that returns false.
func (a *app) readTargets(args []string, list io.Reader, take func(target), beforeRead func() bool) error {
	for _, arg := range args {
		if arg != "-" {
			take(target{Text: arg})
		} else if err := readColumn(announcedReader{list, beforeRead}, a.column, take); errors.Is(err, errStopped) {
			return nil // run reports the cause
		} else if err != nil {
			return fmt.Errorf("the list: %w", err)
		}
	}
	return nil
}

type announcedReader struct {
	r          io.Reader
	beforeRead func() bool
}

var errStopped = errors.New("output failed")

func (r announcedReader) Read(b []byte) (int, error) {
	if !r.beforeRead() {
		return 0, errStopped
	}
	return r.r.Read(b)
}
