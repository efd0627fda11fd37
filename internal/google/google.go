// Package google reads a robots.txt as Google's published parser does
// (google/robotstxt 22b355f), for the linter and the command.
//
// Package robots reads a file as its author meant it, which is right for a crawler.
// A site's owner needs to know what Google will do, and that is plainer: nothing is
// decoded or repaired, and a key counts by its start. docs/owners.md has the rules.
package google

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/input"
	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/scan"
	"github.com/robots/robots/internal/witness"
)

const (
	maxLine    = 16_663 // bytes of a line that count
	whiteSpace = " \t\n\v\f\r"
)

// A File is Google's reading of a robots.txt. It is not safe for concurrent use.
type File struct {
	witness.File
	Records map[int]Record // the user-agent lines and rules, by line

	judges map[string]*witness.Judge // by chosen name
	judged int                       // rules in them all
}

// A Record is a line that Google reads.
type Record struct {
	witness.Line
	Group   int    // from 1, or 0 before the first
	Names   int    // the same for groups that have the same names
	Pattern string // of a rule, or "" if it matches nothing
}

// Parse reads the bytes of a file.
func Parse(data []byte) *File {
	f := &File{Records: map[int]Record{}, judges: map[string]*witness.Judge{}}
	f.AsIs, f.Lookups = true, lookups
	f.Explain = func(userAgent, target string) (bool, witness.Line) {
		allowed, by, _ := f.Check(f.Choose(userAgent), target)
		return allowed, by
	}

	// A group is a run of user-agent lines, and the rules up to the next.
	var groups [][]witness.Line
	inRun := false
	for _, line := range split(string(data[:min(len(data), scan.MaxSize)])) {
		if line.Key == "user-agent" && !inRun {
			groups = append(groups, nil)
		}
		inRun = line.Key == "user-agent"
		if groups != nil {
			groups[len(groups)-1] = append(groups[len(groups)-1], line)
		}
	}
	nameSets := map[string]int{}
	for i, lines := range groups {
		f.addGroup(i+1, lines, nameSets)
	}
	return f
}

func (f *File) addGroup(number int, lines []witness.Line, nameSets map[string]int) {
	var names []string
	var rules []witness.Rule
	for _, line := range lines {
		if name := Name(line.Value); line.Key == "user-agent" && name != "" {
			names = append(names, strings.ToLower(name))
		}
	}
	set := strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " ")
	if nameSets[set] == 0 {
		nameSets[set] = len(nameSets) + 1
	}
	setNumber := nameSets[set]
	for _, line := range lines {
		r := Record{Line: line, Group: number, Names: setNumber}
		if line.Key != "user-agent" {
			r.Pattern = pattern(line.Value)
		}
		f.Records[line.Line] = r
		if r.Pattern == "" {
			continue
		}
		rules = append(rules, witness.Rule{Line: line, Allow: line.Key == "allow", Pattern: r.Pattern})
		// "Allow: /a/index.html" also allows "/a/" itself.
		if slash := strings.LastIndexByte(r.Pattern, '/') + 1; line.Key == "allow" && slash > 0 && strings.HasPrefix(r.Pattern[slash:], "index.htm") {
			rules = append(rules, witness.Rule{Line: line, Allow: true, Pattern: r.Pattern[:slash] + "$"})
		}
	}
	f.AddGroup(names, rules)
}

// keys has each start of a key that Google knows.
var keys = [][2]string{
	{"user-agent", "user-agent"}, {"useragent", "user-agent"}, {"user agent", "user-agent"}, {"allow", "allow"},
	{"disallow", "disallow"}, {"dissallow", "disallow"}, {"dissalow", "disallow"}, {"disalow", "disallow"}, {"diasllow", "disallow"}, {"disallaw", "disallow"},
}

// split returns the user-agent lines and rules of text.
func split(text string) (lines []witness.Line) {
	for i := 0; i < len(input.UTF8Mark) && strings.HasPrefix(text, input.UTF8Mark[i:i+1]); i++ {
		text = text[1:]
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		line = line[:min(len(line), maxLine)]
		if i := strings.IndexAny(line, "\x00#"); i >= 0 {
			line = line[:i]
		}
		key, value, ok := strings.Cut(strings.Trim(line, whiteSpace), ":")
		if !ok {
			words := strings.FieldsFunc(key, func(r rune) bool { return r == ' ' || r == '\t' })
			if len(words) != 2 {
				continue
			}
			key, value = words[0], words[1]
		}
		for _, known := range keys {
			if start := key[:min(len(key), len(known[0]))]; strings.EqualFold(start, known[0]) {
				lines = append(lines, witness.Line{Line: number, Key: known[1], Value: strings.Trim(value, whiteSpace)})
			}
		}
	}
	return lines
}

// Name returns the name on a user-agent line, or "" if it names no one.
func Name(value string) string {
	if value == agent.Any || len(value) > 1 && value[0] == '*' && strings.Contains(whiteSpace, value[1:2]) {
		return agent.Any
	}
	return value[:len(value)-len(strings.TrimLeft(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_"))]
}

// Owns reports whether a product token in lower case is that of one of Google's own crawlers.
func Owns(token string) bool {
	return strings.HasPrefix(token, "google") || strings.Contains(token, "-google")
}

// UsesGooglebots reports whether the crawler with a token in lower case takes Googlebot's group when it has none.
func UsesGooglebots(token string) bool { return slices.Contains(fallbacks(token), "googlebot") }

// IgnoresFile says why robots.txt does not bind the crawler with a token in lower case, as Google's documents
// have it. It returns "" for one that obeys the file.
func IgnoresFile(token string) (why string) {
	switch token {
	case "feedfetcher-google", "google-agent", "google-cws", "google-gemininotebook", "google-notebooklm", "googlemessages",
		"google-pinpoint", "googleproducer", "google-read-aloud", "google-site-verification":
		return "Google's user-triggered fetchers generally ignore robots.txt"
	case "google-safety":
		return "Google-Safety ignores robots.txt"
	}
	return ""
}

// lookups returns the names under which a crawler with the given ones looks for its group.
func lookups(names []string) []string {
	if IgnoresFile(names[0]) != "" {
		return nil
	}
	return append(names, fallbacks(names[0])...)
}

// fallbacks are from the crawlers' own documents. The parser knows nothing of them.
func fallbacks(name string) []string {
	switch name {
	case "googlebot-image", "googlebot-news", "googlebot-video", "google-inspectiontool", "google-cloudvertexbot", "applebot":
		return []string{"googlebot", agent.Any}
	case "googleother-image", "googleother-video":
		return []string{"googleother", agent.Any}
	case "adsbot-google", "adsbot-google-mobile", "apis-google", "mediapartners-google", agent.Training:
		return nil
	}
	return []string{agent.Any}
}

var escapes = regexp.MustCompile(`%[0-9a-fA-F]{2}`)

// UpperEscapes returns text with its escapes in upper case.
func UpperEscapes(text string) string { return escapes.ReplaceAllStringFunc(text, strings.ToUpper) }

// pattern returns a rule's value as it is compared, or "" if it can match no request.
func pattern(value string) string {
	if !strings.HasPrefix(value, "/") && !strings.HasPrefix(value, "*") || strings.ContainsFunc(value, normal.IsNeverSent) {
		return ""
	}
	text, anchored := strings.CutSuffix(UpperEscapes(value), "$")
	if anchored {
		return Sent(text) + "$"
	}
	return Sent(text)
}

// Sent returns a path as a browser would send it, spelt as the patterns are.
func Sent(path string) string { return strings.ReplaceAll(normal.Sent(path), "$", witness.Dollar) }

// maxJudged bounds the memory for a file in which thousands of names share thousands of rules.
const maxJudged = 200_000

// Check returns the verdict on a path or a URL, under the groups of a name that
// Choose gave. It fails for any other kind of target.
func (f *File) Check(name, target string) (allowed bool, by witness.Line, err error) {
	path, _, _ := strings.Cut(target, "#")
	if site, rest, ok := normal.SplitURL(path); ok && site != "" {
		path = rest
	} else if path != "" && path[0] != '/' && path[0] != '?' {
		return false, witness.Line{}, normal.ErrTarget
	}
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	if name == "" {
		return true, witness.Line{}, nil
	}
	unlimited := witness.Budget(math.MaxInt)
	if f.judges[name] == nil {
		rules := f.Rules(name)
		if f.judged += len(rules); f.judged > maxJudged {
			clear(f.judges)
			f.judged = len(rules)
		}
		f.judges[name] = witness.NewJudge(rules, true, &unlimited)
	}
	if r := f.judges[name].Decide(Sent(path), normal.Host{}, &unlimited); r != nil {
		return r.Allow, r.Line, nil
	}
	return true, witness.Line{}, nil
}
