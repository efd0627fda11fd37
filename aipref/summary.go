package aipref

// This file answers the usual questions across all the ways of saying them.

import (
	"net/http"
	"strings"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/prefs"
)

// An Answer is what a site says about one use of a page.
type Answer int8

// The answers. Where a site gives several, the greatest counts.
const (
	Unsaid Answer = iota // the site said nothing, which is neither yes nor no
	Yes
	No
)

// String returns "unsaid", "yes" or "no".
func (a Answer) String() string {
	switch a {
	case Yes:
		return "yes"
	case No:
		return "no"
	}
	return "unsaid"
}

// A Summary says what a page may be used for.
type Summary struct {
	Train  Answer // training a model: the label "train-ai" or "ai-train", or the group "__usage_ai-training"
	Search Answer // a search index: "search"
	Input  Answer // input to a model, as for answering a question: "ai-input" or "ai-use"
}

// Summarize returns what the file and a response's header say about path, in Content-Usage,
// Content-Signal and the group for "__usage_ai-training". Where they disagree, no wins.
// For a disallowed path every answer is No. The response may be nil.
func Summarize(g robots.Group, path string, response http.Header) Summary {
	if !g.Allowed(path) {
		return Summary{No, No, No}
	}
	usage := Usage(g, path, response)
	sent, _ := prefs.Signals(strings.Join(response.Values(prefs.SignalKey), ","))
	signals := []map[string]string{Signals(g, path), sent}
	answer := func(labels ...string) (a Answer) {
		for _, label := range labels {
			if yes, said := usage[label]; said && yes {
				a = max(a, Yes)
			} else if said {
				return No
			}
			for _, s := range signals {
				a = max(a, signalAnswers[s[label]])
			}
		}
		return a
	}
	train := answer("train-ai", "ai-train")
	for _, rule := range g.Preferences(agent.Training, path) {
		train = max(train, ruleAnswers[rule.Key])
	}
	return Summary{Train: train, Search: answer("search"), Input: answer("ai-input", "ai-use")}
}

var (
	signalAnswers = map[string]Answer{"yes": Yes, "no": No}
	ruleAnswers   = map[string]Answer{"allow": Yes, "disallow": No}
)
