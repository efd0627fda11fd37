package urllist

import "testing"

func TestHeaderIsFound(t *testing.T) {
	const both = cart + " | " + shoes
	runCases(t, []listCase{
		{"Pages, last week\nURL,Clicks\n/a,1", "", "/a", ""},
		{"Pages, last week\nURL;Clicks\n/a;1", "", "/a", ""},
		{"Property,shop,\nLanding,Clicks,Kind\n/a,1,x", "", "/a", ""},
		{"status,request.url\n200,/a", "", "/a", ""},
		{"Page,Landing\nHome," + cart, "", cart, ""},
		{"Property,shop\nDays,28\n\nLanding,Clicks\n/a,1", "", "/a", ""},
		{"Order,Landing\n#1001," + cart + "\n#1002," + shoes, "", both, ""},
		{"# from, " + shoes + "\nOrder,URL\n1," + cart + "\n#1002," + shoes, "", both, ""},
		{"Landing page\n" + cart + "\n" + shoes, "", both, ""},
		{"\"Page path + query string\"\n" + cart, "", cart, ""},
	})
}

func TestFirstRowIsNotTakenForAHeader(t *testing.T) {
	for _, header := range []string{"URL,Clicks", "Landing,Clicks", "Report,\n\nLanding,Clicks", "# Pages\nLanding,Clicks"} {
		for _, cell := range []string{"www.shop.example/private", "#N/A", "#REF!", "(not set)", "home", "?", ""} {
			runCases(t, []listCase{{header + "\n" + cell + ",9\n" + cart + ",1", "", "!" + cell + " | " + cart, "URL"}})
		}
	}
	runCases(t, []listCase{
		{"Landing page\n#N/A\n/a\n#REF!", "", "!#N/A | /a | !#REF!", `"#REF!" is neither`},
		{"URL,Referrer\nwww.shop.example/a," + cart, "", "!www.shop.example/a", `add "https://"`},
		{"URL,Status\nshop.example/a,200", "", "!shop.example/a", `add "https://"`},
	})
}

func TestColumnIsChosenByName(t *testing.T) {
	const redirects = "Source,Destination\n" + shoes + "," + cart + "\n"
	runCases(t, []listCase{
		{redirects, "destination", cart, ""},
		{"Report\n\nZiel\n" + cart, "Ziel", cart, ""},
		{"#id,a,b\n1," + shoes + "," + cart, "b", cart, ""},
		{redirects, "Target", "", `failed: no column is named "Target"`},
		{cart, "URL", "", `failed: no column is named "URL"`},
	})
}
