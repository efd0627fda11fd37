package index

// This file finds every rule that matches, for records whose ties are merged.

import (
	"strings"

	"github.com/robots/robots/internal/normal"
)

// All returns the ranks of the rules that match t, in no order.
func All(rules []Rule, t *normal.Target) (ranks []Rank) {
	var x Index
	var runners [2][]runner // by spelling
	spellings := [2]string{t.Path, t.Folded}
	for i, r := range rules {
		pattern, site := normal.Pattern(nil, r.Value)
		if site != "" || pattern == "" || len(t.Path) <= shortTarget || i < directWork/len(t.Path) {
			if rank := r.Try(t); rank != 0 {
				ranks = append(ranks, rank)
			}
			continue
		}
		rank, spelling := r.rank(pattern, ""), 0
		if rank&seesFolded != 0 {
			spelling = 1
		}
		if head, text := split(pattern); strings.HasPrefix(spellings[spelling], head) {
			runners[spelling] = append(runners[spelling], runner{tail: int32(len(x.tails)), at: len(head)})
			x.tails = append(x.tails, tail{rank: rank, text: text})
		}
	}
	for i, path := range spellings {
		if runners[i] != nil {
			ranks = append(ranks, x.sweep(path, runners[i])...)
		}
	}
	return ranks
}
