package polite_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/internal/fixture"
	"github.com/robots/robots/polite"
)

func TestPublicOnly(t *testing.T) {
	fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
		transport := &polite.Transport{Base: base, PublicOnly: true}
		client := &http.Client{Transport: transport}
		for _, url := range []string{n.URL("//inside.test/"), n.URL("//10.0.0.7/")} {
			wantRefused(t, get(client, url))
			wantRefused(t, get(client, url+"robots.txt"))
			_, err := transport.Admit(t.Context(), url)
			wantRefused(t, err)
			_, err = transport.Policy(t.Context(), url)
			wantRefused(t, err)
		}
		wantSent(t, get(client, n.URL("//a.test/?to=//b.test/")))
		equal(t, n.SentInside(), []string{})
	})
}

func TestPublicOnlyWorksThroughAnInternalProxy(t *testing.T) {
	for _, isInDialer := range []bool{false, true} {
		fixture.OnEachNetwork(t, answer(200, rules), func(t *testing.T, n *fixture.Network, base http.RoundTripper) {
			if isInDialer {
				n.UseTunnel()
			} else {
				n.UseProxy(t)
			}
			fixture.SetDefaultTransport(t, base)
			for _, base := range []http.RoundTripper{base, nil} {
				client := &http.Client{Transport: &polite.Transport{Base: base, PublicOnly: true}}
				wantSent(t, get(client, n.URL("//a.test/?to=//b.test/")))
				wantRefused(t, get(client, n.URL("//a.test/?to=//10.0.0.7/")))
				client.CloseIdleConnections()
			}
			equal(t, n.SentInside(), []string{})
		})
	}
}

func TestPublicOnlyRefusesTheRangeOfAVPN(t *testing.T) {
	n := fixture.NewNetwork(t, false, answer(200, rules))
	n.Move("", "198.18.0.5")
	wantRefused(t, get(&http.Client{Transport: &polite.Transport{Base: n, PublicOnly: true}}, home))
	equal(t, n.Requests(), nil)
}

// listen returns the port of a listener on loopback that never says anything.
func listen(t *testing.T) (net.Listener, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener, portOf(listener)
}

func portOf(l net.Listener) string { return strconv.Itoa(l.Addr().(*net.TCPAddr).Port) }

func TestPublicOnlyTellsNothingOfWhatIsInside(t *testing.T) {
	plain, secure := httptest.NewServer(answer(200, rules)), httptest.NewUnstartedServer(answer(200, rules))
	defer plain.Close()
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	_, silent := listen(t)
	closed, _ := listen(t)
	closed.Close()

	for _, hasBase := range []bool{true, false} {
		var connects atomic.Int32
		dialer := fixture.Dialer(map[string][]string{"wiki.test": {"127.0.0.1"}}, func(string) { connects.Add(1) })
		base := &http.Transport{DialContext: dialer.DialContext}
		defer base.CloseIdleConnections()
		fixture.SetDefaultTransport(t, base)
		for _, scheme := range []string{"http", "https"} {
			for _, port := range []string{portOf(plain.Listener), portOf(secure.Listener), silent, portOf(closed)} {
				transport := &polite.Transport{PublicOnly: true}
				if hasBase {
					transport.Base = base
				}
				for _, path := range []string{"/", "/robots.txt"} {
					err := finish(transport.RoundTrip(newRequest(t, http.MethodGet, scheme+"://wiki.test:"+port+path, nil)))
					wantRefused(t, err)
					equal(t, fmt.Sprint(err), `the host "wiki.test" has an internal address, and this request may reach only public ones`)
				}
			}
		}
		if !hasBase {
			equal(t, connects.Load(), 0)
		}
	}
}

// Some public sites have a stray internal address among their own.
func TestPublicOnlyDialsOnlyThePublicAddressesOfAName(t *testing.T) {
	n := fixture.NewNetwork(t, false, answer(200, rules))
	dialer := fixture.Dialer(map[string][]string{"a.test": {"127.0.0.1", "203.0.113.7"}}, nil)
	dialer.Control = func(_, address string, _ syscall.RawConn) error {
		t.Errorf("%s was dialed", address)
		return errors.ErrUnsupported
	}
	fixture.SetDefaultTransport(t, &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == "203.0.113.7:80" {
			return n.DialContext(ctx, network, address)
		}
		return dialer.DialContext(ctx, network, address)
	}})
	client := &http.Client{Transport: &polite.Transport{PublicOnly: true}}
	defer client.CloseIdleConnections()
	wantSent(t, get(client, home))
}

func TestPublicOnlyDialsAProxyByItsInternalName(t *testing.T) {
	proxy := httptest.NewServer(answer(200, rules))
	defer proxy.Close()
	address := "proxy.test:" + portOf(proxy.Listener)
	dial := fixture.Dialer(map[string][]string{"proxy.test": {"127.0.0.1"}}, nil).DialContext
	for _, base := range []*http.Transport{
		{DialContext: dial, Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: address})},
		{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) { return dial(ctx, network, address) }},
	} {
		fixture.SetDefaultTransport(t, base)
		client := &http.Client{Transport: &polite.Transport{PublicOnly: true}}
		wantSent(t, get(client, home))
		client.CloseIdleConnections()
	}
}

func TestOwnBaseGuardsEachDialer(t *testing.T) {
	dialer, usual := fixture.Dialer(map[string][]string{"wiki.test": {"127.0.0.1"}}, nil), net.DefaultResolver
	net.DefaultResolver = dialer.Resolver
	defer func() { net.DefaultResolver = usual }()
	_, port := listen(t)
	for name, base := range map[string]*http.Transport{"none": {}, "for TLS": {DialTLSContext: dialer.DialContext}} {
		fixture.SetDefaultTransport(t, base)
		var connects atomic.Int32
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{ConnectStart: func(string, string) { connects.Add(1) }})
		req := newRequest(t, "", "https://wiki.test:"+port+"/robots.txt", nil).WithContext(ctx)
		wantRefused(t, finish((&polite.Transport{PublicOnly: true}).RoundTrip(req)))
		if connects.Load() > 0 {
			t.Errorf("with the dialer %q, it began to connect", name)
		}
	}
}

func TestRedirectThatPublicOnlyDeferredStaysGuardedForOthers(t *testing.T) {
	n := fixture.NewNetwork(t, false, nil)
	synctest.Test(t, func(t *testing.T) {
		base, cache := claiming(n, answer(200, rules)), new(polite.Cache)
		strict, usual := &polite.Transport{Base: base, Cache: cache, PublicOnly: true}, &polite.Transport{Base: base, Cache: cache}
		wantSent(t, usual.Hold(t.Context(), "http://inside.test/", time.Hour))
		for _, url := range []string{home + "?to=http://inside.test/secret", "http://inside.test/named"} {
			rejection(t, get(&http.Client{Transport: strict}, url), polite.ErrDeferred)
		}
		time.Sleep(time.Hour)
		wantRefused(t, get(&http.Client{Transport: usual}, "http://inside.test/secret"))
		wantSent(t, get(&http.Client{Transport: usual}, "http://inside.test/named"))
	})
}
