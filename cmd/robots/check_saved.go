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
	maxShelfBytes = 256 << 20 // of parsed files, by an estimate that errs high
	maxBatchBytes = 64 << 20  // of targets that wait to be sorted by site
)

// A shelf keeps the readings that were used last.
type shelf struct {
	books      *simplelru.LRU[string, shelved]
	bytes      int
	hasDropped bool // some reading, to make room
}

type shelved struct {
	reading *reading
	err     error // why there is none
	bytes   int
}

func newShelf() *shelf {
	s := new(shelf)
	s.books, _ = simplelru.NewLRU[string, shelved](math.MaxInt, nil) // it fails only for a size below 1
	return s
}

// add keeps a reading of size bytes of text, or an error, under a key that is new.
func (s *shelf) add(key string, r *reading, size int, err error) {
	book := shelved{r, err, 512 + 2*len(key)}
	if r != nil {
		book.bytes += r.policy.Size()
	}
	if r != nil && r.google != nil {
		book.bytes += 1024 + 24*size
	}
	s.books.Add(strings.Clone(key), book)
	for s.bytes += book.bytes; s.bytes > maxShelfBytes && s.books.Len() > 1; {
		_, oldest, _ := s.books.RemoveOldest()
		s.bytes, s.hasDropped = s.bytes-oldest.bytes, true
	}
}

// checkSaved answers each target as it comes. But once there are more sites than the
// shelf holds, a shuffled list would have a file parsed for nearly every line. A table
// is then made in batches, each of which is answered site by site and printed in order.
func (a *app) checkSaved(args []string) error {
	files := newShelf()
	var batch []target
	bytes := 0
	err := readTargets(args, a.stdin, func(t target) {
		if !a.table || !files.hasDropped {
			r, err := a.saved(files, t)
			a.answer(t, r, err)
			return
		}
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

func (a *app) answerBatch(files *shelf, batch []target) {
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
		for _, i := range places {
			r, err := a.saved(files, batch[i])
			a.fillRow(cells[int(i)*width:][:width], batch[i], r, err)
		}
	}
	for i, t := range batch {
		a.printRow(t, cells[i*width:][:width])
	}
}

// saved returns the reading of the file that is named for t's host.
func (a *app) saved(files *shelf, t target) (*reading, error) {
	origin, err := t.origin()
	if err != nil {
		return nil, err
	}
	_, host, _ := strings.Cut(origin, "://") // which has no slash
	book, ok := files.books.Get(host)
	if !ok {
		var s source
		s, book.err = a.loadFile(filepath.Join(a.dir, host+".txt"))
		if book.err == nil {
			book.reading = a.read(s)
			book.err = errors.Unwrap(book.reading.policy.Err())
			a.warn(s, book.reading)
		}
		files.add(host, book.reading, len(s.body), book.err)
	}
	if book.err != nil {
		return nil, fmt.Errorf("%.200q: its saved file: %w", t.Text, book.err)
	}
	return book.reading, nil
}
