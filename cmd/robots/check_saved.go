package main

// This file checks targets by the files that are saved in a folder.

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/robots/robots/internal/normal"
)

// The bounds on memory are variables so that a test can reach them.
var (
	maxCacheBytes = 256 << 20 // of parsed files, by an estimate that errs high
	maxBatchBytes = 64 << 20  // of targets that wait to be sorted by site
)

// A readingCache keeps the readings that were used last.
type readingCache struct {
	entries    *simplelru.LRU[string, cachedReading]
	bytes      int
	hasDropped bool // some reading, to make room
}

type cachedReading struct {
	reading *reading
	err     error // why there is none
	bytes   int
}

func newReadingCache() *readingCache {
	s := new(readingCache)
	s.entries, _ = simplelru.NewLRU[string, cachedReading](math.MaxInt, nil) // it fails only for a size below 1
	return s
}

// add keeps a reading of size bytes of text, or an error, under a key that is new.
func (s *readingCache) add(key string, r *reading, size int, err error) {
	entry := cachedReading{r, err, 512 + 2*len(key)}
	if r != nil {
		entry.bytes += r.policy.Size()
	}
	if r != nil && r.google != nil {
		entry.bytes += 1024 + 24*size
	}
	s.entries.Add(strings.Clone(key), entry)
	for s.bytes += entry.bytes; s.bytes > maxCacheBytes && s.entries.Len() > 1; {
		_, oldest, _ := s.entries.RemoveOldest()
		s.bytes, s.hasDropped = s.bytes-oldest.bytes, true
	}
}

// checkSaved answers each target as it comes. But once there are more sites than the
// cache holds, a shuffled list would have a file parsed for nearly every line. A table
// is then made in batches, each of which is answered site by site and printed in order.
func (a *app) checkSaved(args []string) error {
	files := newReadingCache()
	var batch []target
	bytes := 0
	err := a.readTargets(args, a.stdin, func(t target) {
		if !a.table || !files.hasDropped {
			r, err := a.saved(files, t)
			a.answer(t, r, err)
			return
		}
		a.note(t.note)
		batch = append(batch, t)
		bytes += len(t.Text) + targetBytes + len(a.crawlers)
		if bytes > maxBatchBytes {
			a.answerBatch(files, batch)
			batch, bytes = batch[:0], 0
		}
	}, a.flush)
	a.answerBatch(files, batch)
	return err
}

func (a *app) answerBatch(files *readingCache, batch []target) {
	var sites [][]int32 // the places of each site's targets
	numbers := map[string]int{}
	for i, t := range batch {
		site, _, _ := normal.SplitURL(t.Text)
		number, ok := numbers[site]
		if !ok {
			number, numbers[site], sites = len(sites), len(sites), append(sites, nil)
		}
		sites[number] = append(sites[number], int32(i))
	}
	width := len(a.crawlers)
	cells := make([]cell, width*len(batch))
	for _, places := range sites {
		var r *reading
		var err error
		for _, i := range places {
			if r == nil { // it is the first, or each needs an error of its own
				r, err = a.saved(files, batch[i])
			}
			a.fillRow(cells[int(i)*width:][:width], batch[i], r, err)
		}
	}
	for i, t := range batch {
		a.printRow(t, cells[i*width:][:width])
	}
}

// saved returns the reading of the file that is named for t's host.
func (a *app) saved(files *readingCache, t target) (*reading, error) {
	origin, err := t.origin(giveURLOrFile)
	if err != nil {
		return nil, err
	}
	_, host, _ := strings.Cut(origin, "://") // which has no slash
	entry, ok := files.entries.Get(host)
	if !ok {
		var s source
		s, entry.err = a.loadFile(filepath.Join(a.dir, host+".txt"))
		if entry.err == nil {
			entry.reading = a.read(s)
			entry.err = errors.Unwrap(entry.reading.policy.Err())
			a.warn(s, entry.reading)
		}
		// A batch is done with a site once it has its reading, and keeping that would only push out another.
		if !a.table || !files.hasDropped || entry.err != nil {
			files.add(host, entry.reading, len(s.body), entry.err)
		}
	}
	if entry.err != nil {
		return nil, fmt.Errorf("%.200q: its saved file: %w", t.Text, entry.err)
	}
	return entry.reading, nil
}
