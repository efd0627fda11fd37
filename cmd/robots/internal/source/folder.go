package source

// This file reads the files that are saved in a folder, one for each host.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Folder has each site's robots.txt as HOST.txt or HOST_PORT.txt. It is not safe for concurrent use.
type Folder struct {
	dir   string
	ways  Ways
	cache *cache
}

// OpenFolder returns a Folder that keeps up to maxBytes of parsed files.
func OpenFolder(dir string, ways Ways, maxBytes int) (*Folder, error) {
	_, err := os.Stat(dir + "/.") // which fails for a file too
	return &Folder{dir, ways, newCache(maxBytes)}, hidePassword(err)
}

// IsFull reports whether some file has been dropped, and would have to be parsed again.
func (f *Folder) IsFull() bool { return f.cache.hasDropped }

// Get returns the site at an origin, and whether its file was read just now. A caller
// who is done with the site after this call need not keep it, which would only push out another.
func (f *Folder) Get(origin string, keep bool) (site *Site, isNew bool, err error) {
	_, host, _ := strings.Cut(origin, "://") // which has no slash, and so cannot lead out of the folder
	entry, isKept := f.cache.entries.Get(host)
	if isKept {
		return entry.site, false, entry.err
	}
	entry.site, entry.err = f.read(host)
	if keep || entry.err != nil {
		f.cache.add(host, entry)
	}
	return entry.site, true, entry.err
}

func (f *Folder) read(host string) (*Site, error) {
	// Windows allows no colon in a name, so that spelling is only the second choice.
	r, err := os.Open(filepath.Join(f.dir, strings.ReplaceAll(host, ":", "_")+".txt"))
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(host, ":") {
		if other, otherErr := os.Open(filepath.Join(f.dir, host+".txt")); otherErr == nil {
			r, err = other, nil
		}
	}
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // it was only read
	file, err := readFile(r.Name(), r)
	if err != nil {
		return nil, err
	}
	site := newSite(file, file, f.ways)
	if site.Ours != nil && site.Ours.Policy.Err() != nil { // it was saved still compressed, so it is not the site that is at fault
		return nil, errors.Unwrap(site.Ours.Policy.Err())
	}
	return site, nil
}
