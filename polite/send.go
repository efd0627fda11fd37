package polite

// This file hands a request to Base.

import (
	"maps"
	"net/http"

	"github.com/robots/robots/internal/guard"
)

// send sends req under the guard and the limit on silence. The caller passes any response to watchBody.
func (t *Transport) send(req *http.Request, chain *guard.Chain, isExempt bool) (*http.Response, *watch, error) {
	req = t.withAgent(req)
	w, sent := newWatch(req.Context()), req
	if req.Body != nil && req.Body != http.NoBody {
		sent = req.WithContext(req.Context()) // a shallow copy
		sent.Body = upload{req.Body, w}
	}
	resp, err := guard.Transport{Base: t.base(), Chain: chain, Cancel: w.cancel}.Send(w.ctx, sent, isExempt)
	w.answered()
	if err != nil || resp == nil {
		w.cancel(nil)
		return resp, w, w.explain(err)
	}
	if resp.Request != nil && resp.Request != req {
		// The watch's context ends with the body, and a caller may use this one for another request.
		resp.Request = resp.Request.WithContext(req.Context())
	}
	passChainOn(chain, req, resp)
	return resp, w, nil
}

// withAgent returns req or, if that has no User-Agent, a copy with the Transport's.
func (t *Transport) withAgent(req *http.Request) *http.Request {
	if t.agent() == "" || req.UserAgent() != "" {
		return req
	}
	header := make(http.Header, len(req.Header)+1)
	maps.Copy(header, req.Header)
	header["User-Agent"] = []string{t.agent()}
	req = req.WithContext(req.Context()) // a shallow copy
	req.Header = header
	return req
}
