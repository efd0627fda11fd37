package polite_test

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

const secureHome = "https://a.test/"

// onOwnBase returns a client with no Base, whose requests go to h through net/http's own client and server.
func onOwnBase(t *testing.T, isHTTP2 bool, h http.HandlerFunc) (*http.Client, *fixture.Memory) {
	m := fixture.NewMemory(t, isHTTP2, h)
	fixture.SetDefaultTransport(t, m.Transport)
	client := polite.NewClient(agent)
	t.Cleanup(client.CloseIdleConnections)
	return client, m
}

func TestDeadConnectionCostsOnlyTheRequestsInFlight(t *testing.T) {
	for _, isHTTP2 := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var m *fixture.Memory
			var asked atomic.Int32
			client, m := onOwnBase(t, isHTTP2, func(http.ResponseWriter, *http.Request) {
				if time.Sleep(100 * time.Millisecond); asked.Add(1) == 50 {
					m.ForgetConnections()
				}
			})
			if served, _ := withWorkers(client, secureHome, 150, 300); served < 300-8 {
				t.Errorf("with HTTP/2 %v, %d pages were served", isHTTP2, served)
			}
		})
	}
}

func TestConnectionsAreReused(t *testing.T) {
	for maxPerHost, most := range map[int]int32{0: 24, 200: 220} {
		synctest.Test(t, func(t *testing.T) {
			client, m := onOwnBase(t, false, func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(10 * time.Millisecond)
				fmt.Fprint(w, "a page")
			})
			client.Transport.(*polite.Transport).MaxPerHost = maxPerHost
			if served, _ := withWorkers(client, secureHome, 2000, 2000); served != 2000 || m.Connections.Load() > most {
				t.Errorf("%d pages took %d connections", served, m.Connections.Load())
			}
		})
	}
}

func TestOwnBaseFollowsDefaultTransportAndLeavesItAlone(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Proto", r.Proto) }))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	client := polite.NewClient(agent)
	protocol := func() string {
		defer client.CloseIdleConnections()
		resp, err := client.Get(server.URL)
		if finish(resp, err) != nil {
			return err.Error()
		}
		return resp.Header.Get("Proto")
	}

	// This one speaks HTTP/2 only because it has no dialer and no TLS configuration at first.
	plain := new(http.Transport)
	plain.CloseIdleConnections()
	plain.TLSClientConfig.InsecureSkipVerify = true
	fixture.SetDefaultTransport(t, plain)
	equal(t, protocol(), "HTTP/2.0")
	equal(t, plain.DialContext == nil && plain.MaxIdleConnsPerHost == 0, true)

	fixture.SetDefaultTransport(t, &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}})
	equal(t, protocol(), "HTTP/1.1")
	fixture.SetDefaultTransport(t, fixture.Fake(answer(200, "", "Proto", "a mock")))
	equal(t, protocol(), "a mock")
}
