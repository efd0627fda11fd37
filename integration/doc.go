// Package integration holds the tests and benchmarks that need other libraries,
// so that users of package robots do not download them.
package integration
