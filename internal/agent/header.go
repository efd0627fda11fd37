package agent

// This file finds a crawler's name in a header that imitates a browser's:
//
//	Mozilla/5.0 (Macintosh) Version/8.0.2 Safari/600.2.5 (Amazonbot/0.1; +https://…)
//
// The name may stand anywhere, so such a header stands for each word that looks
// like a crawler's name, and only then for the browser: Amazonbot, Mozilla.

import (
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
)

var (
	browserWords = strings.Fields("mozilla msie applewebkit gecko trident chrome safari firefox version mobile build edge edg opera")

	// By itself, each of these says what a crawler is and not which, as in "Acme Price Spider/1.0".
	bareWords = []string{"bot", "spider", "crawler"}

	// crawlerWord matches a name with a version, or one that ends as crawlers' names do.
	crawlerWord = regexp.MustCompile(`^[a-z][\w-]*/v?\d|^[a-z][\w-]*(bot|spider|crawler)$`)
)

// Names returns the tokens that a caller's User-Agent stands for, the best
// first. It uses buf for a single one. The caller must not change the result.
func Names(buf *[1]string, userAgent string) []string {
	if startsAsBrowser(userAgent) || userAgent != "" && lower[userAgent[0]] == 0 && startsAsBrowser(clean(userAgent)) {
		return cachedNames(userAgent)
	}
	buf[0] = Token(userAgent)
	return buf[:]
}

func namesInHeader(header string) (names []string) {
	words := strings.FieldsFunc(strings.ToLower(clean(header)), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("();,", r)
	})
	for i, word := range words[1:] {
		name, _, _ := strings.Cut(word, "/")
		isCommon := slices.Contains(browserWords, name) || slices.Contains(bareWords, name)
		if words[i] != "like" && !isCommon && crawlerWord.MatchString(word) {
			names = append(names, name)
		}
	}
	token := strings.ToLower(Token(header))
	if slices.Contains(browserWords, token) {
		return append(names, token)
	}
	return append([]string{token}, names...)
}

// Searching a header costs far more than a check, and a crawler sends the same
// few for its whole life. So the latest results are kept, each in the place
// that its header's hash gives: under 1 MiB in all.
var (
	searched [256]atomic.Pointer[search]
	seed     = maphash.MakeSeed()
)

const maxKeptHeader = 512

type search struct {
	header string
	names  []string
}

// cachedNames is namesInHeader with its results kept.
func cachedNames(header string) []string {
	place := &searched[maphash.String(seed, header)%uint64(len(searched))]
	if s := place.Load(); s != nil && s.header == header {
		return s.names
	}
	s := &search{header: strings.Clone(header)} // it may be part of a larger string
	s.names = namesInHeader(s.header)
	if len(header) <= maxKeptHeader {
		place.Store(s)
	}
	return s.names
}
