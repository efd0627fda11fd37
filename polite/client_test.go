package polite_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/robots/robots/polite"
)

// newClient is NewClient on the site.
func (s *site) newClient() *http.Client {
	client := polite.NewClient(agent)
	s.client(client.Transport.(*polite.Transport))
	return client
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	for route, want := range map[string]bool{
		"https://a.test/ /b":                             true,
		"https://a.test/ https://a.test:443/":            true,
		"https://a.test/ https://www.a.test/":            true,
		"http://a.test/ https://a.test/":                 true,
		"http://a.test:8080/ https://a.test:8080/":       true,
		"https://a.test/ https://b.test/":                false,
		"https://a.test/ http://a.test/":                 false,
		"https://a.test/ http://a.test:443/":             false,
		"https://a.test/ https://a.test:8443/":           false,
		"http://a.test:8080/ https://a.test/":            false,
		"http://a.test/ https://a.test/ http://a.test/":  false,
		"https://a.test/ http://a.test/ https://a.test/": false,
		"https://a.test/ https://a.test:8443/ /b":        false,
	} {
		s := newSite(answer(200, rules))
		req := newRequest(t, http.MethodGet, strings.ReplaceAll(route, " ", "?to="), nil)
		req.Header = http.Header{"Authorization": {"secret"}, "authorization": {"secret"}, "Cookie": {"a=secret"}}
		wantSent(t, do(s.newClient(), req))
		last := s.pages[len(s.pages)-1]
		if n := strings.Count(fmt.Sprint(last.Header), "secret"); len(s.pages) != len(strings.Fields(route)) || want && n != 3 || !want && n != 0 {
			t.Errorf("%s: the last request had %v", route, last.Header)
		}
	}
}

func TestJarStillChoosesItsOwnCookies(t *testing.T) {
	s := newSite(answer(200, rules))
	client := s.newClient()
	client.Jar, _ = cookiejar.New(nil)
	client.Jar.SetCookies(&url.URL{Scheme: "http", Host: "a.test"}, []*http.Cookie{{Name: "lang", Value: "de"}})
	wantSent(t, get(client, "https://a.test/?to=http://a.test/"))
	equal(t, s.pages[1].Header.Get("Cookie"), "lang=de")
}

func TestNewClientEndsARedirectLoop(t *testing.T) {
	s := newSite(answer(200, rules))
	s.page = answer(302, "", "Location", "/")
	equal(t, strings.Contains(fmt.Sprint(get(s.newClient(), home)), "10 redirects"), true)
	equal(t, len(s.pages), 10)
}

func TestNewClient(t *testing.T) {
	s := newSite(answer(200, rules))
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	defer server.Close()
	client := polite.NewClient(agent)
	_, err := client.Transport.(*polite.Transport).Cache.Get(t.Context(), server.URL) // this is the client's own fetch
	wantSent(t, errors.Join(err, get(client, server.URL)))
	s.wantFetches(t, 1)
	rejection(t, get(client, server.URL+"/private"), polite.ErrDisallowed)
	equal(t, []string{s.fetches[0].UserAgent(), s.pages[0].UserAgent()}, []string{agent, agent})
	client.Transport.(*polite.Transport).Cache.Forget(server.URL)
	wantSent(t, get(client, server.URL))
	s.wantFetches(t, 2)
	p, err := new(polite.Cache).Get(t.Context(), server.URL)
	wantSent(t, err)
	equal(t, p.Status(), 200)
}
