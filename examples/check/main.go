// Check prints whether a crawler may fetch some URLs, and why.
//
//	go run ./examples/check                           # against sample.txt
//	go run ./examples/check https://example.com/page  # against the site's own file
package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/robots/robots"
)

const agent = "ExampleBot/1.0"

//go:embed sample.txt
var sample string

func main() {
	log.SetFlags(0)
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer, urls []string) error {
	if len(urls) == 0 {
		policy := robots.Parse(strings.NewReader(sample))
		for _, path := range []string{"/shoes", "/shoes?sort=price", "/account/orders", "/account/help", "/manual.pdf"} {
			fmt.Fprintf(w, "%-18s %v\n", path, policy.Explain(agent, path))
		}
	}
	for _, url := range urls {
		policy, err := robots.Fetch(context.Background(), nil, agent, url)
		if err != nil {
			return fmt.Errorf("%s: %w", url, err)
		}
		fmt.Fprintln(w, url, policy.Explain(agent, url))
	}
	return nil
}
