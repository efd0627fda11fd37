module github.com/robots/robots

go 1.25.0

require (
	github.com/google/go-cmp v0.7.0
	github.com/hashicorp/golang-lru/v2 v2.0.7
	golang.org/x/net v0.58.0
	golang.org/x/text v0.41.0
)

require (
	github.com/dunglas/httpsfv v1.1.2
	golang.org/x/term v0.45.0
)

require golang.org/x/sys v0.47.0 // indirect
