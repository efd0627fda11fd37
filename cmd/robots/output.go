package main

// This file writes standard output in whole lines, so that Ctrl-C leaves no half of one.
// The next program in a pipeline would take half a URL for another URL.

import (
	"bytes"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// pipeSize is the most bytes that Linux puts into a pipe whole or not at all.
const pipeSize = 4096

// A lineWriter keeps a line back until its end comes. All that the commands print ends in a line break.
type lineWriter struct {
	w       io.Writer
	pending []byte
	writing chan struct{} // holds a value during each write
}

func newLineWriter(w io.Writer) *lineWriter {
	return &lineWriter{w: w, writing: make(chan struct{}, 1)}
}

func (l *lineWriter) Write(p []byte) (int, error) {
	l.pending = append(l.pending, p...)
	whole := l.pending[:bytes.LastIndexByte(l.pending, '\n')+1]
	for rest := whole; len(rest) > 0; {
		end := bytes.LastIndexByte(rest[:min(len(rest), pipeSize)], '\n') + 1
		if end == 0 { // this one line is longer
			end = bytes.IndexByte(rest, '\n') + 1
		}
		l.writing <- struct{}{}
		_, err := l.w.Write(rest[:end])
		<-l.writing
		if err != nil {
			return 0, err
		}
		rest = rest[end:]
	}
	l.pending = append(l.pending[:0], l.pending[len(whole):]...)
	return len(p), nil
}

// finishLineOnSignal lets a write that is under way end, before a signal ends the process.
func (l *lineWriter) finishLineOnSignal() {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		if !signal.Ignored(s) { // as a shell has it for a job in the background
			signal.Notify(signals, s)
		}
	}
	go func() {
		s := <-signals
		signal.Stop(signals) // so a second Ctrl-C acts at once
		select {
		case l.writing <- struct{}{}:
		case <-time.After(5 * time.Second): // no one is reading
		}
		// A shell stops its script only if the command died of the signal. Windows cannot send one.
		if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(s) != nil {
			os.Exit(exitError)
		}
	}()
}
