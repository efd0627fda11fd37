package audit

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/robots/robots/internal/fixture"
)

func TestCanonicalsAndRefreshes(t *testing.T) {
	const (
		other, own = "<link rel=canonical href=/c>", "<link rel=canonical href=page>"
		excluded   = "x the page names http://a.test/c as canonical"
		ignored    = "i Google ignores the canonical http://a.test/c, because "
		clean      = "i nothing excludes it"
		moved      = "x the page redirects to http://a.test/"
	)
	for _, c := range []struct{ text, link, want string }{
		{"<html><head><title><p></title><script><p></script><style></style><base target=x>" + other, "", excluded},
		{"<noscript><img src=x></noscript><template><div></div></template>" + other, "", excluded},
		{"<head></head>" + other + "<body>", "", excluded},
		{other + `<link rel=canonical href="HTTP://a.test:80/c#x">`, "</c>; rel=canonical", excluded},
		{other + "<link rel=canonical hreflang=de href=/de><body><link rel=canonical href=/d>", "", excluded},
		{own + "<body>" + own, "", clean},

		{"<body>" + other, "", ignored + "it is outside the head"},
		{"<head><a href=/>x</a>" + other + "</head>", "", ignored + "it is outside the head"},
		{"<head><svg></svg>" + other, "", ignored + "it is outside the head"},
		{own + "<my-tag>" + other, "", ignored + "it is outside the head"},
		{"<head>Notice: Undefined index in header.php" + other, "", ignored + "it is outside the head"},
		{"Warning<html><head>" + other, "", ignored + "it is outside the head"},
		{"<head><title>a</title>\u00A0" + other, "", ignored + "it is outside the head"},
		{"\uFEFF<!DOCTYPE html>\r\n<head>\t<title>a</title><noscript>b</noscript><template>c</template><style>d</style>" + other, "", excluded},
		{`<link rel=canonical href=" ">`, "", "i Google ignores a canonical, because it is empty"},
		{own + `<link rel=canonical href="">`, "", "i Google ignores a canonical, because it is empty"},
		{`<link rel=canonical href="https://{{ site.url }}/b">`, "", "i Google ignores the canonical https://{{ site.url }}/b, because it is no http(s) URL"},
		{"", "<android-app://a.test/b>; rel=canonical", "i Google ignores the canonical android-app://a.test/b, because it is no http(s) URL"},
		{`<link rel=canonical href="https://">` + other, "", excluded},
		{"<link rel=canonical href=10:30>", "", "x the page names http://a.test/dir/10:30 as"},
		{other + "<link rel=canonical href=/d>", "", ignored + "it disagrees with http://a.test/d"},
		{other + own, "", ignored + "it disagrees with http://a.test/dir/page"},
		{own, "</c>; rel=canonical", ignored + "it disagrees with"},
		{"<link rel=canonical hreflang=de href=/c>", "", ignored + "it has the attribute hreflang"},
		{"<link rel=canonical MEDIA=print href=/c>", "", ignored + "it has the attribute media"},
		{"<link rel=canonical lang=de href=/c>", "", ignored + "it has the attribute lang"},
		{"<link rel=canonical type=text/html href=/c>", "", ignored + "it has the attribute type"},
		{"<template><template></template>" + other + "</template>", "", ignored + "it is inside a template"},
		{"<noscript>" + other + "</noscript>", "", ignored + "it is inside a noscript"},

		{"<link rel=canonical href=c><base target=x><base href=/><base href=/b/>", "", excluded},
		{"<link rel=canonical href=c><template><base href=/b/></template><base href=/>", "", excluded},
		{"<base href=/b/>", "<../c>; rel=canonical", excluded},
		{"<link rel=canonical href=/50%-off>", "", "x the page names http://a.test/50%-off as"},
		{"<link rel=canonical>" + other, "", excluded},

		{"", `</c>; rel=canonical; anchor="/elsewhere"`, clean},
		{"", `</c>; anchor="#part"; rel=canonical`, clean},
		{"", `</c>; anchor=page; rel=canonical`, excluded},
		{"", `</d>; title="a \" ; rel=canonical, </e>; rel=canonical"`, clean},
		{"", `</c>; title="a \"b, <c>"; crossorigin; REL = "canonical"`, excluded},
		{"", `</d>; rel=next; rel=canonical`, clean},
		{"", `junk, </c>;rel=canonical,</d>;rel=next`, excluded},

		{`<meta http-equiv=refresh content="0;url=/l'été">`, "", moved + "l'%C3%A9t%C3%A9,"},
		{`<meta http-equiv=refresh content='.5 , URL = "/a&#39;b" c'>`, "", moved + "a'b,"},
		{`<meta http-equiv=refresh content="0 '/a">`, "", moved + "a,"},
		{`<meta http-equiv=refresh content="0;urn"><base href=/b/>`, "", moved + "dir/urn,"},
		{`<meta http-equiv=refresh content="05;url=/a"><meta http-equiv=refresh content="0x;url=/a">`, "", clean},
		{`<template><meta http-equiv=refresh content="0;url=/a"></template>`, "", clean},
	} {
		if got := summary(run{}.one(t, onePage(c.text, "Link", c.link), "http://a.test/dir/page")); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s: %s", c.text, c.link, got)
		}
	}
}

func TestCanonicalOfAnotherSpellingIsThePageItself(t *testing.T) {
	for canonical, isOwn := range map[string]bool{"HTTP://A.test:80/caf%c3%a9": true, "café#x": true, "": true, "https://a.test/café": false, "/café/": false, "?a": false} {
		r := run{}.one(t, fixture.Fake(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<html><meta charset=utf-8><link rel=canonical href="%s">`, canonical)
		}), "http://a.test/café")
		if (r.Canonical == "") != isOwn || r.Index != isOwn {
			t.Errorf("%q: %+v", canonical, r)
		}
	}
}
