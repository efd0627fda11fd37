package polite

// This file hands a request to Base.

import (
	"maps"
	"net/http"
	"net/http/httptrace"

	"github.com/robots/robots/internal/guard"
	"github.com/robots/robots/internal/outcome"
	"github.com/robots/robots/internal/request"
	"github.com/robots/robots/internal/wire"
)

// send sends the request under the guard and the limit on silence. The caller passes any response to watchBody.
func (v *visit) send(isExempt bool) (*http.Response, *watch, error) {
	req := v.withAgent()
	w, sent := newWatch(req.Context(), v.hash, v.t.maxSilence()), req
	w.chain.Reach = v.reach
	if req.Body != nil && req.Body != http.NoBody {
		sent = req.WithContext(req.Context()) // a shallow copy
		sent.Body = &upload{ReadCloser: req.Body, watch: w, length: req.ContentLength}
	}
	resp, err := guard.Transport{Base: v.t.base(), Chain: &w.chain, Cancel: w.cancel, Progress: &w.progress}.Send(w, sent, isExempt)
	w.answered()
	v.try.Tell(func(r *outcome.Report) { r.WasSent, r.HasAnswered, r.Progress = true, v.checked != nil, w.progress })
	if err != nil || resp == nil {
		w.cancel(nil)
		return resp, w, err
	}
	if resp.Request != nil && resp.Request != req {
		// The watch's context ends with the body, and a caller may use this one for another request.
		resp.Request = resp.Request.WithContext(req.Context())
	}
	passChainOn(w.chain, req, resp)
	return resp, w, nil
}

// withAgent returns the request or, if that has no User-Agent, a copy with the Transport's.
func (v *visit) withAgent() *http.Request {
	req, agent := v.req, v.t.agent()
	if agent == "" || v.ownAgent != "" {
		return req
	}
	named := &struct { // one allocation for both
		http.Request
		agent [1]string
	}{*req, [1]string{agent}}
	named.Header = make(http.Header, len(req.Header)+1)
	maps.Copy(named.Header, req.Header)
	named.Header["User-Agent"] = named.agent[:]
	return &named.Request
}

// watchedBase is for Do, above a transport that may not be a Transport. It tells how far
// each request got, and keeps net/http from sending one without end.
type watchedBase struct{ base http.RoundTripper }

func (t watchedBase) RoundTrip(req *http.Request) (*http.Response, error) {
	w, onWire := newWatch(req.Context(), 0, noLimit), new(wire.Watch)
	onWire.Init(w.cancel, onWire.GetConn, onWire.GotConn)
	resp, err := t.base.RoundTrip(req.WithContext(httptrace.WithClientTrace(w, &onWire.Trace)))
	if err != nil || resp == nil {
		w.progress, err = onWire.End(w, err)
		outcome.TryOf(w).Tell(func(r *outcome.Report) { r.Progress = w.progress })
		w.cancel(nil)
		return nil, err
	}
	if resp.Request != nil && !request.IsRedirect(resp.StatusCode) { // a redirect's context has its chain
		resp.Request = resp.Request.WithContext(req.Context())
	}
	watchBody(req, resp, w, func() {})
	return resp, nil
}
