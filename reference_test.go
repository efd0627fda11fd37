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

type refRule struct {
	line  int
	allow bool
	value string
}

type refGroup struct {
	agents []string
	rules  []refRule
}

const refBlank = `[\s\v\x{85}\p{Z}]`

var (
	refLineEnd = regexp.MustCompile(`\r\n|\r|\n`)
	refRecord  = regexp.MustCompile(`(?s)^((?i:user agent)|[\w-]+)(?:` + refBlank + `*[:：](.*)|` + refBlank + `+([^\s\v\x{85}\p{Z}]+))$`)
	refStar    = regexp.MustCompile(`^\*($|` + refBlank + `)`)
	refHeader  = regexp.MustCompile(`(?s)^mozilla/.*?compatible;` + refBlank + `*`)
	refName    = regexp.MustCompile(`^[\w.-]*`)
	refURL     = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]*)://(?:[^/?]*@)?([^/?]*)(.*)`)
	refKeep    = regexp.MustCompile(`^[\w.~-]$`)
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

func refToken(s string) string {
	s = refLower(strings.TrimSpace(s))
	if refStar.MatchString(s) {
		return "*"
	}
	return strings.TrimRight(refName.FindString(refHeader.ReplaceAllString(s, "")), ".")
}

// refParse reads UTF-8 text within the size limit.
func refParse(text string) (groups []refGroup) {
	for _, mark := range []string{"\xEF\xBB\xBF", "\xEF\xBB", "\xEF"} {
		if rest, ok := strings.CutPrefix(text, mark); ok {
			text = rest
			break
		}
	}
	for i, line := range refLineEnd.Split(text, -1) {
		line, _, _ = strings.Cut(line, "#")
		m := refRecord.FindStringSubmatch(strings.TrimSpace(line))
		if m == nil {
			continue
		}
		value := strings.TrimSpace(m[2] + m[3])
		switch key := refLower(m[1]); key {
		case "user-agent", "useragent", "user agent", "user_agent", "user-agents":
			if len(groups) == 0 || len(groups[len(groups)-1].rules) > 0 {
				groups = append(groups, refGroup{})
			}
			names, g := []string{value}, &groups[len(groups)-1]
			if !strings.Contains(value, "(") {
				names = strings.Split(value, ",")
			}
			for _, name := range names {
				g.agents = append(g.agents, refToken(name))
			}
		case "allow", "allowed", "disallow", "disallowed", "disalow", "dissallow", "dissalow", "diasllow", "disallaw":
			if len(groups) > 0 {
				g := &groups[len(groups)-1]
				g.rules = append(g.rules, refRule{i + 1, key[0] == 'a', value})
			}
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
	return path + "?" + strings.ReplaceAll(strings.ReplaceAll(query, "%2F", "/"), "%3A", ":")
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
	if path == "/robots.txt" {
		return true, 0
	}
	token := refToken(agent)
	names := func(g refGroup) bool { return slices.Contains(g.agents, token) }
	if token == "" || !slices.ContainsFunc(groups, names) {
		token = "*"
	}
	allowed, longest := true, 0
	for _, g := range groups {
		if !names(g) {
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
			if (len(pattern) > longest || len(pattern) == longest && r.allow && !allowed) && refMatch(pattern, seen) {
				allowed, line, longest = r.allow, r.line, len(pattern)
			}
		}
	}
	return allowed, line
}
