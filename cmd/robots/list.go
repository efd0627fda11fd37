package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/robots/robots/cmd/robots/internal/urllist"
)

// This file reads the list of "check" or "page".

// readList calls take for each target in list. It calls beforeRead whenever it may have to
// wait for more, and stops if that returns false, which means that nothing can be printed.
func readList(list io.Reader, column string, take func(urllist.Target), beforeRead func() bool) error {
	err := urllist.Read(announcedReader{list, beforeRead}, column, take)
	if err == nil || errors.Is(err, errStopped) { // execute reports the cause of that
		return nil
	}
	return fmt.Errorf("the list: %w", err)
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
