module github.com/robots/robots/integration

go 1.25.0

require (
	github.com/robots/robots v0.0.0
	github.com/temoto/robotstxt v1.1.2
)

require (
	golang.org/x/net v0.58.0 // indirect
	golang.org/x/text v0.41.0 // indirect
)

replace github.com/robots/robots => ../
