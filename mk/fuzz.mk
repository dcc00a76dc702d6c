# Runs each fuzz target whose name matches FUZZ for FUZZTIME. Go fuzzes one target at a time.
FUZZ ?= .
FUZZTIME ?= 10s

.PHONY: fuzz
fuzz:
	@set -e; git grep --untracked -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | grep -E '$(FUZZ)' | while IFS=': ' read -r file _ target; do \
		echo "== $$target in $${file%/*}"; \
		$(GO) test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) "./$${file%/*}"; \
	done
