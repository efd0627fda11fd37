package polite_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/robots/robots/polite"
)

// A folder is a Store with a file for each key. It needs no lock, since a value
// has a checksum and one that is half written counts as a miss. It ignores ttl,
// since a value has its own dates; to save room, delete files after 30 days.
type folder string

func (f folder) path(key string) string {
	return filepath.Join(string(f), fmt.Sprintf("%x", sha256.Sum256([]byte(key)))) // a key holds a site's text
}

func (f folder) Get(_ context.Context, key string) ([]byte, error) {
	value, err := os.ReadFile(f.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return value, err
}

func (f folder) Set(_ context.Context, key string, value []byte, _ time.Duration) error {
	return os.WriteFile(f.path(key), value, 0o666)
}

func ExampleStore() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println("the site was asked for", r.URL)
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
	}))
	defer site.Close()
	dir, err := os.MkdirTemp("", "robots")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	for run := range 2 {
		cache := &polite.Cache{UserAgent: "FooBot/1.0", Store: folder(dir)}
		policy, _ := cache.Get(context.Background(), site.URL)
		fmt.Println("run", run, policy.Allowed("FooBot", "/private"))
	}
	// Output:
	// the site was asked for /robots.txt
	// run 0 false
	// run 1 false
}
