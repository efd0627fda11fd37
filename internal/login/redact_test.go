package login

import "testing"

func TestRedact(t *testing.T) {
	for url, want := range map[string]string{
		"https://qa:pw@a.test/a@b":              "https://qa:xxxxx@a.test/a@b",
		"https://qa:p@w@a.test:81":              "https://qa:xxxxx@a.test:81",
		"https://a@b.test:pw@a.test/":           "https://a@b.test:xxxxx@a.test/",
		"qa:pw@a.test/a":                        "qa:xxxxx@a.test/a",
		"//qa:pw@a.test/a":                      "//qa:xxxxx@a.test/a",
		"https//qa:pw@a.test/":                  "https//qa:xxxxx@a.test/",
		"https:/qa:pw@a.test/":                  "https:xxxxx@a.test/",
		"<https://qa:pw@a.test/>":               "<https://qa:xxxxx@a.test/>",
		"https://qa:12 3/4@a.test/":             "https://qa:xxxxx@a.test/",
		"https://qa:#pw@a.test/":                "https://qa:xxxxx@a.test/",
		"https://a.test/\thttp://qa:pw@b.test/": "https://a.test/\thttp://qa:xxxxx@b.test/",

		"https://a.test:81/@me": "", "https://qa@a.test/": "", "/wiki/User:a@b": "", "https://a.test/a:b@c": "", "a.test/@me": "", "ftp://a.test/@me": "",
	} {
		if want == "" {
			want = url
		}
		if got := Redact(url); got != want {
			t.Errorf("%q: got %q, want %q", url, got, want)
		}
	}
}
