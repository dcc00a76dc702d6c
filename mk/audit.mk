# The sensor experiment of docs/audit.md: 4,000 traces under five methods, each timed AUDIT_REPEAT times.
AUDIT_OUT ?= bin/audit-experiment
AUDIT_REPEAT ?= 5

.PHONY: audit-experiment
audit-experiment: build
	bin/refract audit generate examples/audit/sensor.hsf --out $(AUDIT_OUT)/traces \
		--max-size 40 --runs 5 --inner 4 --mutate append
	$(GO) run ./internal/tool/audit/experiment --program bin/refract --model examples/audit/sensor.hsf \
		--traces $(AUDIT_OUT)/traces --out $(AUDIT_OUT) --repeat $(AUDIT_REPEAT)
