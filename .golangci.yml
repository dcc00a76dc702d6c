version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - wastedassign
  settings:
    errcheck:
      # Logs and buffered writers report a failed write once, when they are flushed.
      # A Checker writes nothing, so its examples defer Close as users do.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*github.com/refract-mc/refract.Checker).Close]
    staticcheck:
      checks: [all]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
