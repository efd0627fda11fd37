package request_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/internal/request"
)

func TestTimeEachRequestThroughAWrapperThatDropsTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fixture.NewMemory(t, true, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/silent" {
				<-r.Context().Done()
				return
			}
			time.Sleep(7 * time.Second)
			http.Redirect(w, r, "/silent", http.StatusFound)
		})
		withoutContext := fixture.RoundTripper(func(req *http.Request) (*http.Response, error) {
			return site.RoundTrip(req.WithContext(context.Background()))
		})
		client, start := &http.Client{Transport: withoutContext, Timeout: 10 * time.Second}, time.Now()
		request.TimeEachRequest(client)
		resp, err := client.Get("https://a.test/")
		if err == nil {
			resp.Body.Close()
		}
		if !os.IsTimeout(err) || time.Since(start) != 17*time.Second {
			t.Errorf("after %v: %v; want a timeout after 17s", time.Since(start), err)
		}
	})
}

type notedBody struct {
	io.Reader
	isClosed atomic.Bool
}

func (b *notedBody) Close() error {
	b.isClosed.Store(true)
	return nil
}

func TestTimeEachRequestSendsAndClosesTheBodyOfARedirect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &http.Client{Timeout: time.Second, Transport: fixture.NewMemory(t, true, func(w http.ResponseWriter, r *http.Request) {
			sent, _ := io.ReadAll(r.Body)
			if r.URL.Path == "/old" {
				http.Redirect(w, r, "/new", http.StatusTemporaryRedirect)
				return
			}
			w.Write(sent)
		})}
		request.TimeEachRequest(client)
		req, _ := http.NewRequest(http.MethodPost, "https://a.test/old", strings.NewReader("form"))
		var bodies []*notedBody
		req.GetBody = func() (io.ReadCloser, error) {
			body := &notedBody{Reader: strings.NewReader("form")}
			bodies = append(bodies, body)
			return body, nil
		}
		resp, err := client.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if string(got) != "form" || err != nil {
			t.Errorf("the server got %q, with the error %v", got, err)
		}
		synctest.Wait()
		for i, body := range bodies {
			if !body.isClosed.Load() {
				t.Errorf("body %d of %d is still open", i+1, len(bodies))
			}
		}
	})
}

func TestGetHasOneTimeoutForAllItsRedirects(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &http.Client{Timeout: 10 * time.Second, Transport: fixture.NewMemory(t, true, func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-time.After(7 * time.Second):
				http.Redirect(w, r, "/on", http.StatusFound)
			case <-r.Context().Done():
			}
		})}
		start := time.Now()
		_, err := request.Get(t.Context(), client, "", "https://a.test/robots.txt", nil)
		if !os.IsTimeout(err) || time.Since(start) != 10*time.Second {
			t.Errorf("after %v: %v; want a timeout after 10s", time.Since(start), err)
		}
	})
}
