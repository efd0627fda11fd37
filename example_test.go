package robots_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/robots/robots"
)

func Example() {
	policy := robots.Parse(strings.NewReader("User-agent: *\nDisallow: /private/\n"))
	fmt.Println(policy.Allowed("FooBot", "/private/notes"))
	fmt.Println(policy.Allowed("FooBot", "/shop?page=2"))
	// Output:
	// false
	// true
}

// The longest pattern that matches decides, wherever it stands in the group.
func ExamplePolicy_Explain() {
	policy := robots.Parse(strings.NewReader(`User-agent: *
Allow: /docs/*.html$
Disallow: /docs/
`))
	fmt.Println(policy.Explain("FooBot", "/docs/intro.html"))
	fmt.Println(policy.Explain("FooBot", "/docs/intro.pdf"))
	fmt.Println(policy.Explain("FooBot", "/"))
	// Output:
	// allowed by line 2 (allow: /docs/*.html$) for user-agent *
	// disallowed by line 3 (disallow: /docs/) for user-agent *
	// allowed: no rule applies
}

// A crawler with several names takes the first that the file has a group for.
func ExamplePolicy_Group() {
	policy := robots.Parse(strings.NewReader(`
User-agent: *
Disallow: /

User-agent: FooBot
Crawl-delay: 2.5
Disallow: /drafts/
`))
	group := policy.Group("FooBot-Images", "FooBot")
	fmt.Println(group.Allowed("/logo.png"), group.CrawlDelay())
	// Output: true 2.5s
}

func ExamplePolicy_Records() {
	policy := robots.Parse(strings.NewReader("User-agent: *\nClean-Param: ref /articles/\n"))
	for _, r := range policy.Records("clean-param") {
		fmt.Printf("line %d: %s\n", r.Line, r.Value)
	}
	// Output: line 2: ref /articles/
}

// A site that is down gives a policy that disallows, not an error.
func ExampleFetch() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer site.Close()

	page := site.URL + "/shop"
	policy, err := robots.Fetch(context.Background(), nil, "FooBot/1.0", page)
	if err != nil {
		log.Print(err) // an unusable URL, or the context ended
		return
	}
	fmt.Println(policy.Explain("FooBot/1.0", page))
	// Output: disallowed: robots.txt is unreachable: HTTP 503 Service Unavailable
}

func ExampleParseResponse() {
	body := strings.NewReader("Sitemap: /sitemap.xml\n")
	policy := robots.ParseResponse("https://example.com/robots.txt", http.StatusOK, body)
	fmt.Println(policy.Sitemaps())
	// Output: [https://example.com/sitemap.xml]
}

func ExampleLocation() {
	fmt.Println(robots.Location("https://Bücher.example:443/shop?page=2"))
	// Output: https://xn--bcher-kva.example/robots.txt <nil>
}

// A Policy can be stored as text, and so as JSON.
func ExamplePolicy_MarshalText() {
	saved, err := json.Marshal(robots.Parse(strings.NewReader("User-agent: *\nDisallow: /cart\n")))
	if err != nil {
		log.Fatal(err)
	}

	var policy *robots.Policy
	if err := json.Unmarshal(saved, &policy); err != nil {
		log.Fatal(err)
	}
	fmt.Println(policy.Allowed("FooBot", "/shoes"), policy.Allowed("FooBot", "/cart"))
	// Output: true false
}
