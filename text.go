package robots

// This file is a Policy as text, which testdata/README.md describes. Such text
// outlives the program that wrote it, so every version must stay readable.
//
// It holds the records and not the file, which a Policy does not keep. Groups are
// left out, since they follow from the records.

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"

	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/scan"
)

// firstLine names the version, and sums the rest. Without a sum, text that was cut would read as a file with fewer rules.
func firstLine(rest string) string {
	return fmt.Sprintf("robots-policy/1 %08x", crc32.ChecksumIEEE([]byte(rest)))
}

// MarshalText returns p in a form that [Policy.UnmarshalText] reads, in this and every
// later release. So a *Policy can be stored as JSON. It never fails.
func (p *Policy) MarshalText() ([]byte, error) {
	if p == nil {
		p = new(Policy)
	}
	condition, failure := "whole", ""
	switch {
	case p.state == unset:
		condition = "zero"
	case p.state == closed:
		condition = "closed"
	case p.file.Truncated:
		condition = "truncated"
	}
	if p.err != nil {
		failure = p.err.Error()
	}
	// Quoting escapes what is not UTF-8, which JSON would replace.
	rest := fmt.Appendf(nil, "%d %s %q %q", p.status, condition, p.url, failure)
	for i := range p.file.Entries {
		r := p.record(i)
		rest = fmt.Appendf(rest, "\n%d %s %q", r.Line, r.Key, r.Value)
	}
	return fmt.Appendf(nil, "%s\n%s", firstLine(string(rest)), rest), nil
}

// UnmarshalText sets p to a policy that [Policy.MarshalText] wrote. It answers every
// method as the original did, but its Err keeps only its text. No one else may be using p.
//
// Text that is damaged, cut or of an unknown version is an error, and leaves p disallowing everything.
// So is text of over 4 MiB, which no file could give. The policy's URL and Err do not count towards that.
func (p *Policy) UnmarshalText(text []byte) error {
	*p = Policy{}
	err := p.readText(text)
	if err != nil {
		err = fmt.Errorf("robots: the stored policy cannot be read: %w", err)
		*p = Policy{state: closed, err: err}
	}
	return err
}

// maxText bounds the records. Those of a file take about four times its MaxSize at most,
// and the rest leaves room for what an editor may add.
const maxText = 4 << 20

// isTooLong reports whether text is over maxText without its URL and its error, which no file bounds.
func isTooLong(text []byte) bool {
	if len(text) <= maxText {
		return false
	}
	beforeURL := regexp.MustCompile(`^[^\r\n]*\s+-?\d+ (whole|truncated|closed) "`) // the URL is on the second line
	start := len(beforeURL.Find(text[:1024]))
	if start == 0 {
		return true
	}
	end := bytes.IndexAny(text[start:], "\r\n")
	return end >= 0 && len(text)-end > maxText
}

// asWritten takes out what an editor or git may have added to text. No value changes, since each is quoted.
func asWritten(text []byte) string {
	var lines strings.Builder
	lines.Grow(len(text) + 1)
	for line := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == '\r' || c == '\n' }) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			lines.Write(line)
			lines.WriteByte('\n')
		}
	}
	return strings.TrimPrefix(strings.TrimSuffix(lines.String(), "\n"), input.UTF8Mark)
}

func (p *Policy) readText(text []byte) error {
	if isTooLong(text) {
		return errors.New("it is longer than the limit of 4 MiB, which is more than any robots.txt could give")
	}
	first, rest, _ := strings.Cut(asWritten(text), "\n")
	if !strings.HasPrefix(first, "robots-policy/1 ") {
		return fmt.Errorf("it starts with %.20q, which is no version that this release knows", first)
	}
	if first != firstLine(rest) {
		return errors.New("it is damaged or cut short")
	}
	head, records, _ := strings.Cut(rest, "\n")
	if err := p.readHead(head); err != nil {
		return fmt.Errorf("line 2: %w", err)
	}
	if p.state != parsed && records != "" {
		return errors.New("it has records, but no file")
	}
	return p.readRecords(records)
}

func (p *Policy) readHead(line string) error {
	var condition, failure string
	if _, err := fmt.Sscanf(line, "%d %s %q %q", &p.status, &condition, &p.url, &failure); err != nil {
		return err
	}
	switch {
	case condition == "closed" && failure != "":
		p.state, p.err = closed, errors.New(failure)
	case condition == "closed":
		p.state = closed
	case failure != "":
		return errors.New("it has an error, but is not closed")
	case condition == "whole" || condition == "truncated":
		p.state, p.file.Truncated = parsed, condition == "truncated"
	case condition != "zero":
		return fmt.Errorf("%.20q is no condition", condition)
	}
	return nil
}

func (p *Policy) readRecords(lines string) error {
	var b scan.Builder
	for line := range strings.Lines(lines) {
		digits, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		key, quoted, _ := strings.Cut(rest, " ")
		number, badNumber := strconv.Atoi(digits)
		value, badValue := strconv.Unquote(quoted)
		if badNumber != nil || badValue != nil || !b.Add(number, key, value) {
			return fmt.Errorf("no robots.txt could have the record %.60q", line)
		}
	}
	p.file = b.Records(p.file.Truncated)
	p.numberGroups()
	return nil
}
