# make soak [CASES=100000 | DURATION=1h] [TINY=5000] [WIDE=100] [SEED=1] holds every engine to exact values, on generated models.
CASES ?= 100000
DURATION ?= 0
TINY ?= 5000
WIDE ?= 100
SEED ?= 1

.PHONY: soak

soak:
	$(GO) test ./internal/oracle -v -count 1 -timeout 0 -cases $(CASES) -duration $(DURATION) -tiny $(TINY) -wide $(WIDE) -seed $(SEED)
