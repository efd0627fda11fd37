package main

// This file prints, and keeps the exit status. Whatever may come from a site is escaped on its way out.

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/robots/robots/cmd/robots/internal/audit"
	"github.com/robots/robots/internal/display"
	"github.com/robots/robots/internal/login"
)

// The exit statuses. The greatest that applies is used.
const (
	exitOK    = iota
	exitFound // something is disallowed or wrong
	exitError // a wrong call or unreadable input
)

// A console is buffered standard output beside standard error, whose last line
// may be a progress report. Write errors surface when out is flushed.
type console struct {
	stdin    io.Reader
	out      *bufio.Writer
	stdout   *lineWriter
	stderr   io.Writer
	terminal bool // stderr is one
	shown    int  // width of the progress report
	reported time.Time

	hasFailed bool // some write to stdout, so the command should stop
	status    int
	noted     map[string]bool // the notes that are not to be repeated
}

func newConsole(stdin io.Reader, stdout, stderr io.Writer, terminal bool) *console {
	c := &console{stdin: stdin, stdout: newLineWriter(stdout), stderr: stderr, terminal: terminal}
	c.out = bufio.NewWriterSize(c, 32<<10)
	return c
}

// Write takes out's bytes. Both streams may be the same terminal.
func (c *console) Write(p []byte) (int, error) {
	c.erase()
	n, err := c.stdout.Write(p)
	c.hasFailed = err != nil // out writes no more after an error
	return n, err
}

func (c *console) erase() {
	if c.shown > 0 {
		fmt.Fprint(c.stderr, "\r", strings.Repeat(" ", c.shown), "\r")
		c.shown = 0
	}
}

// flush reports whether output still works.
func (c *console) flush() bool { return c.out.Flush() == nil }

// progress shows text on a terminal until anything else is printed.
func (c *console) progress(text string) {
	c.flush()
	if c.terminal {
		c.erase()
		c.shown, _ = io.WriteString(c.stderr, text)
	}
}

// progressNow reports whether it is time for another progress report.
func (c *console) progressNow() bool {
	if time.Since(c.reported) < 100*time.Millisecond {
		return false
	}
	c.reported = time.Now()
	return true
}

// note prints a line on standard error, unless text is empty.
func (c *console) note(text string) {
	if text == "" {
		return
	}
	c.flush()
	c.erase()
	fmt.Fprintln(c.stderr, "robots:", display.Safe(login.RedactText(strings.TrimPrefix(text, "robots: "))))
}

// maxNoted bounds the memory for a list in which each of a million sites earns a note.
const maxNoted = 10_000

// noteOnce prints those of notes that have not been printed lately.
func (c *console) noteOnce(notes ...string) {
	for _, text := range notes {
		if text == "" || c.noted[text] {
			continue
		}
		if c.noted == nil || len(c.noted) > maxNoted {
			c.noted = map[string]bool{}
		}
		c.noted[text] = true
		c.note(text)
	}
}

func (c *console) raise(status int) { c.status = max(c.status, status) }

// fail notes err and raises the status. The command may go on with its other targets.
func (c *console) fail(status int, err error) {
	c.raise(status)
	c.note(err.Error())
}

// section prints values one below the other, with a label before the first.
func (c *console) section(label string, values ...string) {
	if len(values) == 0 || values[0] == "" {
		values = []string{"none"}
	}
	for _, v := range values {
		c.line(fmt.Sprintf("%-9s %s", label, v))
		label = ""
	}
}

// line prints fields with tabs between them.
func (c *console) line(fields ...string) {
	for i, f := range fields {
		fields[i] = display.Safe(f)
	}
	fmt.Fprintln(c.out, strings.Join(fields, "\t"))
}

// row prints the cells of a table.
func (c *console) row(cells ...string) {
	for i, text := range cells {
		cells[i] = forSpreadsheet(text)
	}
	fmt.Fprintln(c.out, strings.Join(cells, "\t"))
}

// forSpreadsheet keeps text from being taken for a formula, or for the start of a quoted cell.
func forSpreadsheet(text string) string {
	if text != "" && strings.IndexByte(`=+-@" `, text[0]) >= 0 {
		text = "'" + text
	}
	return display.Safe(text)
}

// printJSON prints v on one line. Package json escapes only some control characters.
func printJSON[T answer | finding | page | summary | change | recordChange | audit.Report](c *console, v T) {
	var raw, escaped strings.Builder
	enc := json.NewEncoder(&raw)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // strings and finite numbers cannot fail
	for _, r := range raw.String() {
		if strconv.IsPrint(r) || r == '\n' {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	fmt.Fprint(c.out, escaped.String())
}
