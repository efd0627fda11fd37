package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robots/robots"
	"github.com/robots/robots/internal/fixture"
)

func TestTable(t *testing.T) {
	inFolder(t)
	write(t, "html.example.txt", "\n<!DOCTYPE html><title>Not found</title>")
	write(t, "large.example.txt", fixture.Read(t, "large.txt"))
	write(t, "all.warc", "WARC/1.0\r\n\r\n"+shop)
	runCases(t, []commandCase{
		{"check -table http://403.test/", "", 0, "url\t*\nhttp://403.test/\tallowed\n", "firewall"},
		{"check -table -dir . -agents a,FooBot", "http://shop.example/\n=1+1\nhttp://none.example/\x1b\nhttp://shop.example/\t200", 2,
			"url\ta\tFooBot\nhttp://shop.example/\tallowed\tdisallowed\n'=1+1\tno answer\tno answer\nhttp://none.example/\\x1b\tno answer\tno answer\nhttp://shop.example/\\t200\tno answer\tno answer\n", "none.example.txt"},
		{"check -table -file shop.txt /cart", "", 1, "url\t*\n/cart\tdisallowed\n", ""},
		{"check -table -json /", "", 2, "", "not both"},
		{"check -table -dir . http://html.example/", "", 0, "url\t*\nhttp://html.example/\tallowed\n", "html.example.txt is an HTML"},
		{"check -table -dir . http://large.example/", "", 0, "url\t*\nhttp://large.example/\tallowed\n", "larger than 500 KiB"},
		{"check -table -file all.warc /", "", 0, "url\t*\n/\tallowed\n", "WARC"},
		{"check -table -file shop.txt", "URL,Status\n/a,200", 0, "url\t*\n/a\tallowed\n", ""},
		{"check -table", "https://shop.example/a;404;x", 0, "url\t*\nhttps://shop.example/a;404;x\tallowed\n", "looks like CSV"},
		{"check -table", "https://shop.example/a,b;1000", 0, "url\t*\nhttps://shop.example/a,b;1000\tallowed\n", ""},
	})
}

// savedSites saves the files of some sites, and returns URLs on them, sorted by site.
func savedSites(tb testing.TB, texts []string, sites, urls int) (dir string, list []string) {
	dir = tb.TempDir()
	for i := range sites {
		write(tb, filepath.Join(dir, fmt.Sprintf("host-%d.test.txt", i)), texts[i%len(texts)])
	}
	for i := range urls {
		list = append(list, fmt.Sprintf("https://host-%d.test/%s/%d", i*sites/urls, []string{"cart", "products/shoes", "search?q=a", "wp-admin"}[i%4], i))
	}
	return dir, list
}

func shuffled(list []string) []string {
	list = slices.Clone(list)
	rand.New(rand.NewPCG(1, 18)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func TestTableOfMoreSitesThanFit(t *testing.T) {
	dir, list := savedSites(t, []string{shop, edited, ""}, 200, 5000)
	line, stdin := "check -table -agents a,FooBot,BarBot -dir "+dir, strings.Join(shuffled(append(list, "junk", "http://none.test/")), "\n")
	want, _, _ := run(line, stdin)
	defer func(cache, batch int) { maxFolderBytes, maxBatchBytes = cache, batch }(maxFolderBytes, maxBatchBytes)
	maxFolderBytes, maxBatchBytes = 20_000, 100_000
	if got, _, status := run(line, stdin); got != want || status != exitError || strings.Count(got, "\n") != 5003 {
		t.Errorf("status %d, and the tables differ: %v", status, got != want)
	}
}

// BenchmarkTable checks two million URLs for twelve crawlers. It reports the command's time as a
// multiple of a loop over the library, and that for shuffled URLs as a multiple of that for sorted ones.
func BenchmarkTable(b *testing.B) {
	var texts []string
	for _, f := range fixture.Corpus(b) {
		texts = append(texts, f.Text)
	}
	const others = " Bingbot GPTBot CCBot ClaudeBot Bytespider Amazonbot Applebot YandexBot Baiduspider AhrefsBot MJ12bot"
	for _, c := range []struct {
		first string // Googlebot needs each file to be read a second time
		sites int
	}{{"DuckDuckBot", 5000}, {"DuckDuckBot", 100_000}, {"Googlebot", 5000}, {"Googlebot", 100_000}} {
		b.Run(fmt.Sprint(c.first, "/sites=", c.sites), func(b *testing.B) {
			agents, sites := strings.Fields(c.first+others), c.sites
			dir, list := savedSites(b, texts, sites, 2_000_000)
			command := func(list []string, out io.Writer) float64 {
				a := newApp(strings.NewReader(strings.Join(list, "\n")), out, io.Discard)
				start := time.Now()
				a.run([]string{"check", "-table", "-dir", dir, "-agents", strings.Join(agents, ",")})
				return time.Since(start).Seconds()
			}
			for b.Loop() {
				start, host := time.Now(), ""
				var policy *robots.Policy
				for _, url := range list {
					if next := strings.SplitN(url, "/", 4)[2]; next != host {
						host, policy = next, robots.Parse(strings.NewReader(fixture.Read(b, filepath.Join(dir, next+".txt"))))
					}
					for _, agent := range agents {
						policy.Allowed(agent, url)
					}
				}
				library, sorted, mixed := time.Since(start).Seconds(), command(list, io.Discard), shuffled(list)
				b.ReportMetric(sorted, "s")
				b.ReportMetric(sorted/library, "x-library")
				b.ReportMetric(command(mixed, io.Discard)/sorted, "x-shuffled")
				g, before := new(gauge), fixture.Heap()
				command(mixed, g)
				b.ReportMetric(float64(g.peak-before)/(1<<20), "peak-MiB")
			}
		})
	}
}
