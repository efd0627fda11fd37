package witness

// This file holds the rules of a robots.txt by agent, as some parser has read them.

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/robots/robots/internal/agent"
	"github.com/robots/robots/internal/normal"
)

// A Line is a robots.Record. The zero Line is none.
type Line struct {
	Line       int
	Key, Value string
}

// A Rule is an allow or disallow line that can match something.
type Rule struct {
	Line
	Allow   bool
	Pattern string // as it is compared with a target
	Site    string // if its value is a URL, what comes before the path
}

// A File is the groups of a robots.txt.
type File struct {
	// Explain is the parser's own verdict, which has the last word on every example.
	Explain func(agent, target string) (allowed bool, by Line)

	// Lookups returns the names under which a crawler looks for its group, given its own. If it is nil, they are its own and then "*",
	// except for the token for training.
	Lookups func(names []string) []string

	// AsIs is set for a parser that compares patterns and targets byte for byte, with
	// no second spelling of a query, no dot segments and no exception for /robots.txt.
	AsIs bool

	names    []string         // in lower case, as they first appear
	groupsOf map[string][]int // by name
	groups   [][]Rule
}

// FromGroups returns the File for the groups of a robots.Policy and its verdicts.
func FromGroups[R ~struct {
	Line       int
	Key, Value string
}](groups [][]R, explain func(agent, target string) (allowed bool, by Line)) *File {
	f := &File{Explain: explain}
	for _, records := range groups {
		var names []string
		var rules []Rule
		for _, record := range records {
			switch line := Line(record); line.Key {
			case "user-agent":
				names = slices.AppendSeq(names, agent.Tokens(line.Value))
			case "allow", "disallow":
				if pattern, site := normal.Pattern(nil, line.Value); pattern != "" {
					rules = append(rules, Rule{line, line.Key == "allow", pattern, site})
				}
			}
		}
		f.AddGroup(names, rules)
	}
	if allowed, _ := explain(agent.Any, "/"); len(groups) == 0 && !allowed { // the policy is closed, even to the token for training
		f.Lookups = func([]string) []string { return []string{agent.Any} }
		f.AddGroup([]string{agent.Any}, []Rule{{Line: Line{Key: "disallow", Value: "/"}, Pattern: "/"}})
	}
	return f
}

// AddGroup adds the next group of the file.
func (f *File) AddGroup(names []string, rules []Rule) {
	if f.groupsOf == nil {
		f.groupsOf = map[string][]int{}
	}
	for _, name := range names {
		name = strings.ToLower(name)
		groups := f.groupsOf[name]
		if groups == nil {
			f.names = append(f.names, name)
		}
		if groups == nil || groups[len(groups)-1] != len(f.groups) {
			f.groupsOf[name] = append(groups, len(f.groups))
		}
	}
	f.groups = append(f.groups, rules)
}

// Agents returns the names that the file has, in lower case.
func (f *File) Agents() []string { return f.names }

// Choose returns the name whose groups apply to a crawler, or "" if none do.
func (f *File) Choose(userAgent string) string {
	var names []string
	for _, token := range agent.Names(new([1]string), userAgent) {
		names = append(names, strings.ToLower(token))
	}
	if f.Lookups != nil {
		names = f.Lookups(names)
	} else if !agent.IsTraining(names[0]) {
		names = append(names, agent.Any)
	}
	for _, name := range names {
		if f.groupsOf[name] != nil {
			return name
		}
	}
	return ""
}

// Key returns a text that is the same only for crawlers with the same rules.
// Thousands of names can then be handled as one.
func (f *File) Key(userAgent string) string {
	return fmt.Sprint(slices.DeleteFunc(slices.Clone(f.groupsOf[f.Choose(userAgent)]), func(g int) bool { return len(f.groups[g]) == 0 }))
}

// rulesOf yields a crawler's rules, group by group.
func (f *File) rulesOf(userAgent string) iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for _, g := range f.groupsOf[f.Choose(userAgent)] {
			for i := range f.groups[g] {
				if !yield(&f.groups[g][i]) {
					return
				}
			}
		}
	}
}

// Rules returns a crawler's rules, in the order of the file.
func (f *File) Rules(userAgent string) []*Rule {
	return slices.SortedStableFunc(f.rulesOf(userAgent), func(a, b *Rule) int { return a.Line.Line - b.Line.Line })
}
