package polite_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestResponseWithoutABodyIsNotInFlight(t *testing.T) {
	for _, isHTTP2 := range []bool{false, true} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			status := map[string]int{"/none": 204, "/same": 304}[r.URL.Path]
			if status != 0 {
				w.WriteHeader(status)
			} else if r.URL.Path == "/page" {
				io.WriteString(w, "text")
			}
		}))
		server.EnableHTTP2 = isHTTP2
		server.StartTLS()
		client := &http.Client{Transport: &polite.Transport{Base: server.Client().Transport, MaxPerHost: 1, MaxWait: -1}}
		for _, c := range []struct {
			method, path string
			hasBody      bool
		}{{"GET", "/empty", false}, {"GET", "/none", false}, {"GET", "/same", false}, {"HEAD", "/page", false}, {"GET", "/page", true}} {
			resp, err := client.Do(newRequest(t, c.method, server.URL+c.path, nil))
			if err != nil {
				t.Fatal(err)
			}
			if next := get(client, server.URL); errors.Is(next, polite.ErrDeferred) != c.hasBody {
				t.Errorf("after %s %s over %s: %v", c.method, c.path, resp.Proto, next)
			}
			resp.Body.Close()
		}
		server.Close()
	}
}

func TestUpgradedBodyCanBeHalfClosed(t *testing.T) {
	base := fixture.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			return
		}
		conn, buffered, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
		all, _ := io.ReadAll(buffered)
		conn.Write(all)
	})
	transport := &polite.Transport{Base: base, MaxPerHost: 1, MaxWait: -1}
	req := newRequest(t, http.MethodGet, home, nil)
	req.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"echo"}}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	conn, ok := resp.Body.(interface {
		io.Writer
		CloseWrite() error
	})
	if !ok {
		t.Fatalf("the body is a %T", resp.Body)
	}
	io.WriteString(conn, "hello")
	wantSent(t, conn.CloseWrite())
	wantReason(t, get(&http.Client{Transport: transport}, home), polite.ReasonInFlight)
	echo, _ := io.ReadAll(resp.Body)
	equal(t, string(echo), "hello")
}
