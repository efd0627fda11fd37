package lint

// This file checks the name on a user-agent line.

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/robots/robots/internal/agent"
)

// Many real names hold a digit or a dot, where Google's parser stops. That does
// harm only if they start a version, or follow one of Google's own names.
var cutShort = regexp.MustCompile(`(?i)^([a-z_-]*[a-z])[_-]?\d+\.\d|^(google[a-z_-]*)[\d.]`)

func (l *linter) checkName(value string, tokens []string) {
	meant := meantName(value)
	switch {
	case len(tokens) <= 1 && missesTraining(value):
		l.report(Warning, "misspelt-agent", fmt.Sprintf("%s is not %[2]q, so the group says nothing of AI training; write %[2]q if it is meant", quote(value), agent.Training))
	case len(tokens) == 0:
		l.report(Error, "agent-name", quote(value)+` names no crawler, so none obeys the group on its account; write the name of the one that should, such as "FooBot" ("*" alone would bind every crawler)`)
	case len(tokens) > 1:
		l.report(Warning, "agent-name", quote(value)+" is a list, of which most crawlers read the first name at best; give each name its own user-agent line")
	case meant != "" && strings.Contains(value, " "):
		l.report(Error, "agent-name", fmt.Sprintf("%s is read as %s, so the group binds any crawler of that name and not %[3]q; write %[3]q", quote(value), quote(tokens[0]), meant))
	case tokens[0] != value:
		l.report(Warning, "agent-name", fmt.Sprintf("%s is read here as %s, but differently by other crawlers; write the crawler's name alone, as one word", quote(value), quote(tokens[0])))
	default:
		if m := cutShort.FindStringSubmatch(value); m != nil {
			l.report(Warning, "agent-name", fmt.Sprintf("%s does not name %s here, though it does for crawlers that stop at a digit or dot; write the name without a version", quote(value), quote(m[1]+m[2])))
		} else if meant != "" {
			l.report(Warning, "misspelt-agent", fmt.Sprintf("%s is not %[2]q, so that crawler ignores the group; write %[2]q if it is meant", quote(value), meant))
		}
	}
}

var notLetters = regexp.MustCompile(`[^a-z]+`)

// missesTraining reports whether value is a failed try at the token for AI training. Its punctuation
// is what people get wrong, and what Markdown eats, so only the letters count.
func missesTraining(value string) bool {
	lower := strings.ToLower(value)
	if !strings.Contains(lower, "usage") && !strings.Contains(lower, "train") || agent.IsTraining(agent.Token(value)) {
		return false
	}
	letters := notLetters.ReplaceAllString(lower, "")
	return letters == "aitraining" || strings.HasPrefix(letters, "usage") && strings.Contains(letters, "train") || near([]rune(letters), "usageaitraining", 2)
}

// wellKnown are crawlers whose names sites often try to write, as their owners spell them.
var wellKnown = strings.Fields(`Googlebot Googlebot-Image Googlebot-News Googlebot-Video Googlebot-Mobile Google-Extended GoogleOther
	AdsBot-Google AdsBot-Google-Mobile Mediapartners-Google Storebot-Google Bingbot BingPreview YandexBot YandexImages
	Baiduspider Baiduspider-image DuckDuckBot Applebot Applebot-Extended Amazonbot Bytespider ChatGPT-User OAI-SearchBot ClaudeBot
	Claude-User Claude-SearchBot PerplexityBot Perplexity-User facebookexternalhit meta-externalagent Twitterbot LinkedInBot
	AhrefsBot SemrushBot MJ12bot ia_archiver archive.org_bot GPTBot`)

// meantName returns the well-known name that value is one slip away from, or "".
func meantName(value string) (meant string) {
	var letters []rune
	for _, name := range wellKnown {
		if len(name)-len(value) > 1 || len(value)-len(name) > 1 {
			continue
		}
		if strings.EqualFold(name, value) {
			return ""
		}
		if letters == nil {
			letters = []rune(strings.ToLower(value))
		}
		// Another first letter makes another word, as in Kingbot.
		if meant == "" && strings.EqualFold(name[:1], value[:1]) && near(letters, strings.ToLower(name), 1) {
			meant = name
		}
	}
	return meant
}
