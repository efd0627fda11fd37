package source

// This file is a verdict in the form that several commands print.

import (
	"cmp"
	"fmt"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/display"
)

// A Ruling is a decision less its agent, so that agents which get the same one can be listed together.
type Ruling struct {
	Allowed bool   `json:"allowed"`
	Line    int    `json:"line,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Error   string `json:"error,omitempty"`
	Reason  string `json:"reason,omitempty"` // why the file does not bind the crawler
}

// NewRuling returns the Ruling of d.
func NewRuling(d robots.Decision) Ruling {
	r := Ruling{Allowed: d.Allowed, Line: d.Rule.Line}
	if d.Err != nil {
		r.Error = d.Err.Error()
	} else if r.Line != 0 {
		r.Rule = d.Rule.Key + ": " + d.Rule.Value
	}
	return r
}

func (r Ruling) String() string {
	if r.Line == 0 {
		return display.Verdict(r.Allowed) + ": " + cmp.Or(r.Error, r.Reason, display.NoRule)
	}
	return fmt.Sprintf("%s by line %d (%.300s)", display.Verdict(r.Allowed), r.Line, r.Rule)
}
