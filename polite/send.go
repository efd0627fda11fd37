package polite

// This file hands a request to Base.

import (
	"maps"
	"net/http"

	"github.com/robots/robots/internal/guard"
)

// send sends the request under the guard and the limit on silence. The caller passes any response to watchBody.
func (v *visit) send(isExempt bool) (*http.Response, *watch, error) {
	req := v.withAgent()
	w, sent := newWatch(req.Context(), v.hash), req
	w.chain.Reach = v.reach
	if req.Body != nil && req.Body != http.NoBody {
		sent = req.WithContext(req.Context()) // a shallow copy
		sent.Body = upload{req.Body, w}
	}
	resp, err := guard.Transport{Base: v.t.base(), Chain: &w.chain, Cancel: w.cancel, Progress: &w.progress}.Send(w, sent, isExempt)
	w.answered()
	if err != nil || resp == nil {
		w.cancel(nil)
		return resp, w, w.explain(err)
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
	header := make(http.Header, len(req.Header)+1)
	maps.Copy(header, req.Header)
	header["User-Agent"] = []string{agent}
	req = req.WithContext(req.Context()) // a shallow copy
	req.Header = header
	return req
}
