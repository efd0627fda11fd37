package integration_test

// This file starts other people's transports, for the tests that must hold on all of them.
// Every server is on loopback: a connection only claims to lead somewhere else.

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/armon/go-socks5"
	"github.com/elazarl/goproxy"
	"github.com/gregjones/httpcache"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"golang.org/x/net/proxy"

	"github.com/robots/robots/internal/fixture"
)

// A stack is a real transport that reaches a fixture.Network whose hosts are served by h.
type stack struct {
	name     string
	isHTTP2  bool
	isHidden bool // it hides the address of a host's name
	start    func(t *testing.T, n *fixture.Network, h http.HandlerFunc) http.RoundTripper
}

var stacks = []stack{
	{name: "HTTP/1", start: bare},
	{name: "HTTP/2", start: bare, isHTTP2: true},
	{name: "quic-go", start: overQUIC, isHTTP2: true},
	{name: "an HTTP proxy", start: throughProxy, isHidden: true},
	{name: "HTTP/2 through an HTTP proxy", start: throughProxy, isHidden: true, isHTTP2: true},
	{name: "SOCKS", start: throughSOCKS, isHidden: true},
	{name: "HTTP/2 through SOCKS", start: throughSOCKS, isHidden: true, isHTTP2: true},
	{name: "an HTTP cache", start: cached},
	{name: "otelhttp", start: traced},
	{name: "HTTP/2 under otelhttp", start: traced, isHTTP2: true},
	{name: "an HTTP proxy under otelhttp", isHidden: true, start: func(t *testing.T, n *fixture.Network, h http.HandlerFunc) http.RoundTripper {
		return otelhttp.NewTransport(throughProxy(t, n, h))
	}},
}

func onEachStack(t *testing.T, h http.HandlerFunc, test func(t *testing.T, s stack, n *fixture.Network, base http.RoundTripper)) {
	for _, s := range stacks {
		t.Run(s.name, func(t *testing.T) {
			n := fixture.NewNetwork(t, s.isHTTP2, h)
			test(t, s, n, s.start(t, n, h))
		})
	}
}

func bare(_ *testing.T, n *fixture.Network, _ http.HandlerFunc) http.RoundTripper { return n.Transport }

func traced(_ *testing.T, n *fixture.Network, _ http.HandlerFunc) http.RoundTripper {
	return otelhttp.NewTransport(n.Transport)
}

func cached(_ *testing.T, n *fixture.Network, _ http.HandlerFunc) http.RoundTripper {
	return &httpcache.Transport{Transport: n.Transport, Cache: httpcache.NewMemoryCache()}
}

func throughProxy(t *testing.T, n *fixture.Network, _ http.HandlerFunc) http.RoundTripper {
	handler := goproxy.NewProxyHttpServer()
	handler.Tr, handler.Logger = n.Transport, log.New(io.Discard, "", 0)
	handler.ConnectDial = func(network, address string) (net.Conn, error) { return n.DialContext(t.Context(), network, address) }
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	transport := n.Clone()
	transport.DialContext, transport.Proxy = nil, http.ProxyURL(address)
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

// unresolved keeps a SOCKS server from asking DNS.
type unresolved struct{}

func (unresolved) Resolve(ctx context.Context, _ string) (context.Context, net.IP, error) {
	return ctx, net.IPv4(127, 0, 0, 1), nil
}

func throughSOCKS(t *testing.T, n *fixture.Network, _ http.HandlerFunc) http.RoundTripper {
	server, err := socks5.New(&socks5.Config{Resolver: unresolved{}, Dial: n.DialContext, Logger: log.New(io.Discard, "", 0)})
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() { _ = server.Serve(listener) }() // it ends with the listener
	dialer, err := proxy.SOCKS5("tcp", listener.Addr().String(), nil, proxy.Direct)
	must(t, err)
	transport := n.Clone()
	transport.DialContext = dialer.(proxy.ContextDialer).DialContext
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

// A disguisedSocket sends every packet to server, and says that every answer came from claimed.
type disguisedSocket struct {
	net.PacketConn
	server, claimed net.Addr
}

func (d disguisedSocket) WriteTo(p []byte, _ net.Addr) (int, error) {
	return d.PacketConn.WriteTo(p, d.server)
}

func (d disguisedSocket) ReadFrom(p []byte) (int, net.Addr, error) {
	n, _, err := d.PacketConn.ReadFrom(p)
	return n, d.claimed, err
}

func serveQUIC(t *testing.T, h http.HandlerFunc) net.Addr {
	withCertificate := httptest.NewTLSServer(nil)
	withCertificate.Close()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	server := &http3.Server{Handler: h, TLSConfig: http3.ConfigureTLSConfig(withCertificate.TLS)}
	go func() { _ = server.Serve(socket) }() // it ends when it is closed
	t.Cleanup(func() {
		server.Close()
		socket.Close()
	})
	return socket.LocalAddr()
}

func overQUIC(t *testing.T, n *fixture.Network, h http.HandlerFunc) http.RoundTripper {
	server := serveQUIC(t, n.Handler(h))
	transport := &http3.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
		Dial: func(ctx context.Context, hostPort string, secure *tls.Config, config *quic.Config) (*quic.Conn, error) {
			own, err := net.ListenPacket("udp", "127.0.0.1:0")
			if err != nil {
				return nil, err
			}
			t.Cleanup(func() { own.Close() })
			claimed := net.UDPAddrFromAddrPort(n.AddressOf(hostPort))
			return quic.Dial(ctx, disguisedSocket{own, server, claimed}, claimed, secure, config)
		},
	}
	t.Cleanup(func() { transport.Close() })
	return transport
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
