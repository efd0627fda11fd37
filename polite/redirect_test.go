package polite_test

// This file is about a redirect that has to wait.

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robots/robots/polite"
)

func TestRedirectMayWaitForHalfOfATimeout(t *testing.T) {
	for delay, want := range map[int]error{4: nil, 5: nil, 6: polite.ErrDeferred} {
		synctest.Test(t, func(t *testing.T) {
			client := newSite(answer(200, fmt.Sprint(rules, "Crawl-delay: ", delay))).newClient()
			client.Timeout = 10 * time.Second
			if err := get(client, home+"?to=/b"); !errors.Is(err, want) {
				t.Errorf("with a delay of %d: %v", delay, err)
			}
		})
	}
}

func TestDeferralNeverFollowsARequestThatMayHaveChangedSomething(t *testing.T) {
	for method, isDeferred := range map[string]bool{"GET": true, "HEAD": true, "OPTIONS": true, "POST": false, "PUT": false, "DELETE": false} {
		for _, status := range []int{302, 303, 307} {
			synctest.Test(t, func(t *testing.T) {
				s := newSite(answer(200, rules+"Crawl-delay: 100"))
				s.page = func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/b", status) }
				err := do(s.newClient(), newRequest(t, method, home, strings.NewReader("an order")))
				if errors.Is(err, polite.ErrDeferred) != isDeferred || errors.As(err, new(*polite.Error)) != isDeferred ||
					strings.Contains(fmt.Sprint(err), method+" was sent") == isDeferred {
					t.Errorf("%s and %d: %v", method, status, err)
				}
			})
		}
	}
}
