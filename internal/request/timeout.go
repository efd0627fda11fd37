package request

// This file keeps a redirect from paying for the waits of the requests before it.

import (
	"errors"
	"net/http"
)

// TimeEachRequest changes client so that its Timeout starts afresh for each redirect.
//
// A polite Transport may keep a request waiting for half of the time that it has left. Under one
// Timeout for them all, a redirect may then be sent with too little time for even a sound answer.
func TimeEachRequest(client *http.Client) {
	if client.Timeout > 0 {
		single := &http.Client{Transport: client.Transport, Timeout: client.Timeout, CheckRedirect: followNone}
		client.Transport, client.Timeout = timed{single}, 0
	}
}

// timed sends each request through a client that follows no redirect. A deadline
// in the context would not do: Timeout also works through a wrapper that drops the context.
type timed struct{ client *http.Client }

func (t timed) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.client.Do(req)
	return resp, errors.Unwrap(err) // the client above adds the method and the URL again
}

// followNone leaves a redirect to the client above, which gets any body for it again.
func followNone(next *http.Request, _ []*http.Request) error {
	if next.Body != nil {
		next.Body.Close()
	}
	return http.ErrUseLastResponse
}
