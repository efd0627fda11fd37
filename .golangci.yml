version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nolintlint, revive, unconvert]
  settings:
    errcheck:
      # Printing has no better place to report to, and closing a reader loses nothing.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.ReadCloser).Close
        - (io.Closer).Close
    errorlint:
      comparison: false # a wrapped io.EOF may be a dropped connection, and must not pass for the end
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: use-any
  exclusions:
    rules:
      # A test's writes to its own servers and buffers show in what it then asserts.
      - path: _test\.go
        linters: [errcheck]
        source: (Write\w*|Copy\w*|Close|Flush)\(
      # This helper makes its own assertion.
      - path: polite/.*_test\.go
        linters: [errcheck]
        source: ^\s*rejection\(
      # Admit returns a function that takes a response, which this linter mistakes for a response.
      - linters: [bodyclose]
        source: \.Admit\(
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
