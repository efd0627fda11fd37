package lint

// This file checks the records that are neither user-agent lines nor rules.

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/robots/robots/internal/normal"
	"github.com/robots/robots/internal/prefs"
	"github.com/robots/robots/internal/scan"
)

// extensions are the keys that some crawler reads and that are not checked.
var extensions = []string{"host", "clean-param", "robot-version", "comment", "indexpage", "schemamap"}

var (
	secondURL = regexp.MustCompile(`(?i)[\s\pZ,;|](sitemap:\s*)?https?://|[\s\pZ]/\S*\.xml|\.(xml|gz)(sitemap:\s*)?https?://`)
	window    = regexp.MustCompile(`\s+(\d[\d:]+\s*-.*)`)
)

func (l *linter) checkRecord(value string) {
	key := strings.ToLower(string(l.Key))
	switch {
	case l.Kind == scan.CrawlDelay:
		l.checkInGroup()
		l.checkDelay(value)
	case l.Kind == scan.Sitemap:
		if !normal.IsHTTP(value) {
			l.report(Warning, "relative-sitemap", quote(value)+` is not a full URL, so most crawlers ignore it; start it with "https://" and the host`)
		} else if !hasUsableHost(value) && !secondURL.MatchString(value) {
			l.report(Error, "relative-sitemap", quote(value)+` has no usable host, so crawlers cannot fetch it; write "https://" once, then the host and the path`)
		} else if secondURL.MatchString(value) {
			l.report(Error, "several-sitemaps", quote(value)+" is read as one URL, so crawlers find none of its sitemaps; give each its own Sitemap line")
		} else if isLocal(normal.Hostname(value)) {
			l.report(Warning, "local-sitemap", quote(value)+" is an address on one machine or one private network, which no crawler can reach; write the site's public address")
		}
	case key == "request-rate":
		l.checkInGroup()
		l.checkRate(value)
	case key == "visit-time":
		l.checkInGroup()
		if _, _, ok := scan.TimeRange(value); !ok {
			l.report(Error, "bad-visit-time", quote(value)+` is not a span of time, so the line is ignored; write one in UTC, such as "0600-0845"`)
		}
	case l.Kind == scan.ContentUsage:
		l.checkInGroup()
		l.checkUsage(value)
	case l.Kind == scan.ContentSignal:
		l.checkInGroup()
		l.checkSignal(value)
	case key == "license":
		if !normal.IsHTTP(value) {
			l.report(Error, "bad-license", quote(value)+` is not a full URL, so crawlers cannot fetch the licence; give its address, starting with "https://"`)
		}
	case key == "noindex" || key == "nofollow":
		l.report(Warning, "noindex", fmt.Sprintf("%s has no effect in robots.txt; put %q in the pages' robots meta tag or X-Robots-Tag header", quote(string(l.Key)), key))
	case slices.Contains(extensions, key) || strings.HasPrefix(key, "acap-"):
	case strings.HasPrefix(value, "//") && (key == "http" || key == "https"):
		l.reportUnreadable(string(l.Key) + ":" + value)
	default:
		if kind := intended(key); kind != scan.Other {
			l.reportUnread(string(l.Key), kind)
			return
		}
		l.report(Warning, "unknown-key", quote(string(l.Key))+` is no known key, so crawlers are likely to ignore the line; correct it, or start a comment with "#"`+l.googleTakes())
	}
}

// hasUsableHost is false for "https://https://example.com/", whose host would be "https".
func hasUsableHost(rawURL string) bool {
	host := normal.Hostname(rawURL)
	return host != "" && host != "http" && host != "https"
}

var localName = regexp.MustCompile(`^[^.]*$|\.(localhost|local|localdomain|internal|lan|home\.arpa)$`)

// isLocal reports whether host is one that the Internet does not know.
func isLocal(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return !ip.IsGlobalUnicast() || ip.IsPrivate()
	}
	return localName.MatchString(strings.TrimSuffix(host, "."))
}

func (l *linter) checkDelay(value string) {
	if d, ok := scan.Delay(value); !ok {
		l.report(Error, "bad-crawl-delay", quote(value)+` is not a number of seconds, so the line is ignored; write one such as "5" or "0.5"`)
	} else if strings.Trim(value, "0123456789.") != "" {
		l.report(Warning, "bad-crawl-delay", fmt.Sprintf(`%s is not a plain number, so some crawlers ignore it; write "%g"`, quote(value), d.Seconds()))
	}
}

// checkRate lets a rate have a time of day after it, which some crawlers read.
func (l *linter) checkRate(value string) {
	rate := value
	if m := window.FindStringSubmatchIndex(value); m != nil {
		if _, _, ok := scan.TimeRange(value[m[2]:]); ok {
			rate = value[:m[0]]
		}
	}
	if _, _, ok := scan.Rate(rate); !ok {
		l.report(Error, "bad-request-rate", quote(value)+` is not a number of requests per time, so the line is ignored; write one such as "1/5" or "10/1m"`)
	}
}

func (l *linter) checkUsage(value string) {
	_, text := scan.CutPattern(value)
	if usage, ignored := prefs.Usage(text); usage == nil {
		l.report(Error, "bad-content-usage", quote(text)+` does not parse, so the line says nothing; write lower-case pairs with no blank around "=", as in "train-ai=n, search=y"`)
	} else if ignored != nil {
		l.report(Error, "bad-content-usage", quote(ignored[0])+` is set to neither y nor n, so it says nothing; write "=y" or "=n", in lower case and without quotes`)
	}
}

func (l *linter) checkSignal(value string) {
	_, text := scan.CutPattern(value)
	signals, ignored := prefs.Signals(text)
	if ignored != nil {
		l.report(Error, "bad-content-signal", quote(ignored[0])+` is not one "label=value" pair, so it says nothing; write pairs between commas, as in "search=yes, ai-train=no"`)
	}
	for _, label := range []string{"search", "ai-input", "ai-use", "ai-train"} { // other labels take other values
		if v, has := signals[label]; has && v != "yes" && v != "no" {
			l.report(Error, "bad-content-signal", fmt.Sprintf("%q is set to %s, which crawlers read as neither yes nor no; write one of those", label, quote(v)))
		}
	}
}
