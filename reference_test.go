package robots_test

// This file is a slow, plain reading of docs/matching.md that shares no code
// with the library. Property tests and fuzzers hold the library to it.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A refRule is a rule or, while a file is being read, a user-agent record.
type refRule struct {
	line           int
	allow, isAgent bool
	value          string
}

type refGroup struct {
	agents []string
	rules  []refRule
}

const (
	refBlank   = `[\s\v\x{85}\p{Z}]`
	refPadding = `[\s\v\x{85}\p{Z}\p{Cf}]` // blanks and invisible characters
	refQuote   = `["'“”‘’]`
	refAgent   = `user-agents|user[-_ ]?agent`
	refKnown   = refAgent + `|allow(?:ed)?|disallow(?:ed)?|disalow|dissall?ow|diasllow|disallaw|site-map|sitemaps?|crawl[-_ ]?delay|content-usage|content-signal`
)

var (
	refLineEnd  = regexp.MustCompile(`\r\n|\r|\n`)
	refTrim     = regexp.MustCompile(`^` + refPadding + `+|` + refPadding + `+$`)
	refUnquote  = regexp.MustCompile(`^(` + refPadding + `|` + refQuote + `)+|(` + refPadding + `|` + refQuote + `)+$`)
	refRecord   = regexp.MustCompile(`(?s)^((?i:user agent)|[\w-]+)(?:` + refPadding + `*[:：](.*)|\p{Cf}*` + refBlank + refPadding + `*([^\s\v\x{85}\p{Z}]+))$`)
	refAgentKey = regexp.MustCompile(`^(` + refAgent + `)([^\w-]|$)`)
	refNextKey  = regexp.MustCompile(refBlank + refPadding + `*(` + refKnown + `)` + refPadding + `*[:：]`)
	refStar     = regexp.MustCompile(`^\*` + refQuote + `*($|` + refBlank + `)`)
	refHeader   = regexp.MustCompile(`(?s)^mozilla/.*?compatible;` + refBlank + `*`)
	refName     = regexp.MustCompile(`^[\w.-]*`)
	refWordEnd  = regexp.MustCompile(`(` + refBlank + `|[();,])+`)
	refCrawler  = regexp.MustCompile(`^[a-z][\w-]*/v?\d|^([a-z][\w-]*)?(bot|spider|crawler)$`)
	refBrowser  = regexp.MustCompile(`^(mozilla|msie|applewebkit|gecko|trident|chrome|safari|firefox|version|mobile|build|edge?|opera)$`)
	refBareWord = regexp.MustCompile(`^(bot|spider|crawler)$`)
	refURL      = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]*)://(?:[^/?]*@)?([^/?]*)(.*)`)
	refKeep     = regexp.MustCompile(`^[\w.~!'(),:@-]$`)
)

func refLower(s string) string {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] += 'a' - 'A'
		}
	}
	return string(b)
}

func refClean(s string) string {
	return strings.NewReplacer("\u2010", "-", "\u2011", "-", "\u2013", "-").Replace(refLower(refUnquote.ReplaceAllString(s, "")))
}

func refToken(s string) string {
	s = refClean(s)
	if refStar.MatchString(s) {
		return "*"
	}
	return strings.TrimRight(refName.FindString(refHeader.ReplaceAllString(s, "")), ".")
}

// refNames returns the names that a caller stands for, the best first.
func refNames(agent string) []string {
	token := refToken(agent)
	if !strings.HasPrefix(refClean(agent), "mozilla/") {
		return []string{token}
	}
	var names []string
	words := refWordEnd.Split(refClean(agent), -1)
	for i, word := range words {
		name := refName.FindString(word)
		if i > 0 && words[i-1] != "like" && refCrawler.MatchString(word) && !refBrowser.MatchString(name) && !refBareWord.MatchString(name) {
			names = append(names, name)
		}
	}
	if refBrowser.MatchString(token) {
		return append(names, token)
	}
	return append([]string{token}, names...)
}

type refLine struct {
	number int
	text   string
}

// refLines restores the line breaks that user-agent lines have lost.
func refLines(text string) (lines []refLine) {
	for i, line := range refLineEnd.Split(text, -1) {
		line, _, _ = strings.Cut(line, "#")
		line = refTrim.ReplaceAllString(line, "")
		start := 0
		if refAgentKey.MatchString(refLower(line)) {
			for _, at := range refNextKey.FindAllStringIndex(refLower(line), -1) {
				lines = append(lines, refLine{i + 1, line[start:at[0]]})
				start = at[0]
			}
		}
		lines = append(lines, refLine{i + 1, line[start:]})
	}
	return lines
}

// refParse reads UTF-8 text within the size limit.
func refParse(text string) (groups []refGroup) {
	for _, mark := range []string{"\xEF\xBB\xBF", "\xEF\xBB", "\xEF"} {
		if rest, ok := strings.CutPrefix(text, mark); ok {
			text = rest
			break
		}
	}
	var lines [][]refRule // the records of each line that has any
	for _, line := range refLines(text) {
		m := refRecord.FindStringSubmatch(refTrim.ReplaceAllString(line.text, ""))
		if m == nil {
			continue
		}
		r := refRule{line: line.number, value: refTrim.ReplaceAllString(m[2]+m[3], "")}
		switch key := refLower(m[1]); key {
		case "user-agent", "useragent", "user agent", "user_agent", "user-agents":
			r.isAgent = true
		case "allow", "allowed", "disallow", "disallowed", "disalow", "dissallow", "dissalow", "diasllow", "disallaw":
			r.allow = key[0] == 'a'
		default:
			continue
		}
		if len(lines) == 0 || lines[len(lines)-1][0].line != r.line {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], r)
	}
	namesAny := func(g refGroup) bool { return slices.Contains(g.agents, "*") }
	var oneLiners []refGroup
	for _, line := range lines {
		alone := refAdd(nil, line)
		inRunOfAny := len(groups) > 0 && groups[len(groups)-1].rules == nil && namesAny(groups[len(groups)-1])
		if inRunOfAny && line[0].isAgent && alone[0].rules != nil && !slices.ContainsFunc(alone, namesAny) {
			oneLiners = append(oneLiners, alone...)
		} else {
			groups = refAdd(groups, line)
		}
	}
	return append(groups, oneLiners...)
}

func refAdd(groups []refGroup, records []refRule) []refGroup {
	for _, r := range records {
		if r.isAgent && (len(groups) == 0 || len(groups[len(groups)-1].rules) > 0) {
			groups = append(groups, refGroup{})
		}
		if len(groups) == 0 {
			continue
		}
		names, g := []string{r.value}, &groups[len(groups)-1]
		if !r.isAgent {
			g.rules = append(g.rules, r)
			continue
		}
		if !strings.Contains(r.value, "(") {
			names = strings.Split(r.value, ",")
		}
		for _, name := range names {
			g.agents = append(g.agents, refToken(name))
		}
	}
	return groups
}

func refSplitURL(s string) (scheme, host, path string) {
	m := refURL.FindStringSubmatch(s)
	if m == nil {
		return "", "", s
	}
	scheme = refLower(m[1])
	host = strings.TrimSuffix(m[2], map[string]string{"http": ":80", "https": ":443"}[scheme])
	return scheme, strings.ToLower(strings.TrimSuffix(host, ":")), m[3]
}

func refNormal(s string, pattern bool) string {
	var b strings.Builder
	if s == "" || s[0] == '?' {
		b.WriteByte('/')
	}
	for i := 0; i < len(s); i++ {
		c := s[i]
		keep := c >= '!' && c <= '~' && !strings.Contains("\"<>\\^`{|}[]*$", string(c)) ||
			pattern && (c == '*' || c == '$' && i == len(s)-1)
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
				keep = refKeep.Match([]byte{c})
			}
		}
		if keep {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

func refFold(s string) string {
	path, query, ok := strings.Cut(s, "?")
	if !ok {
		return s
	}
	return path + "?" + strings.ReplaceAll(query, "%2F", "/")
}

// refMatch keeps every place in path that the pattern so far can reach.
func refMatch(pattern, path string) bool {
	places := []int{0}
	for _, c := range []byte(pattern) {
		var next []int
		for _, at := range places {
			switch {
			case c == '*' && next == nil:
				for ; at <= len(path); at++ {
					next = append(next, at)
				}
			case c == '$' && at == len(path):
				next = append(next, at)
			case at < len(path) && path[at] == c:
				next = append(next, at+1)
			}
		}
		places = next
	}
	return len(places) > 0
}

func refDecide(groups []refGroup, agent, target string) (allowed bool, line int) {
	target, _, _ = strings.Cut(target, "#")
	_, host, path := refSplitURL(target)
	if path = refNormal(path, false); path[0] != '/' {
		return false, 0
	}
	token := "*"
	if refNames(agent)[0] == training { // it names a use, for which "*" never stands
		token = training
	}
	for _, name := range slices.Backward(refNames(agent)) {
		if name != "" && slices.ContainsFunc(groups, func(g refGroup) bool { return slices.Contains(g.agents, name) }) {
			token = name
		}
	}
	allowed, line = refBest(groups, token, host, path)
	if resolved := refResolve(path); allowed && resolved != path {
		if allowed, line := refBest(groups, token, host, resolved); !allowed {
			return false, line
		}
	}
	return allowed, line
}

// refResolve follows the steps of RFC 3986 section 5.2.4.
func refResolve(target string) string {
	in, _, _ := strings.Cut(target, "?")
	out, query := "", target[len(in):]
	for in != "" {
		end := 1 + strings.Index(in[1:]+"/", "/")
		segment := in[:end]
		in = in[end:]
		if segment == "/.." {
			out = out[:max(strings.LastIndex(out, "/"), 0)]
		}
		if segment != "/." && segment != "/.." {
			out += segment
		} else if in == "" {
			in = "/"
		}
	}
	return out + query
}

func refBest(groups []refGroup, token, host, path string) (allowed bool, line int) {
	if path == "/robots.txt" {
		return true, 0
	}
	allowed, longest := true, 0
	for _, g := range groups {
		if !slices.Contains(g.agents, token) {
			continue
		}
		for _, r := range g.rules {
			scheme, ruleHost, pattern := refSplitURL(r.value)
			onHost := (scheme == "http" || scheme == "https") && host != "" && ruleHost == host
			if !onHost && !strings.HasPrefix(r.value, "/") && !strings.HasPrefix(r.value, "*") {
				continue
			}
			pattern, seen := refFold(refNormal(pattern, true)), path
			if strings.Contains(pattern, "?") {
				seen = refFold(path)
			}
			winsTie := r.allow && !allowed || r.allow == allowed && r.line < line
			if (len(pattern) > longest || len(pattern) == longest && winsTie) && refMatch(pattern, seen) {
				allowed, line, longest = r.allow, r.line, len(pattern)
			}
		}
	}
	return allowed, line
}
