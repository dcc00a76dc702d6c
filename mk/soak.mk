# make soak [ROUNDS=200] [SEED=1] [FAMILY=plain] holds every engine to true values, on generated models.
ROUNDS ?= 200
SEED ?= 1
FAMILY ?=

.PHONY: soak

soak:
	$(GO) test ./internal/oracle -v -count 1 -timeout 0 -run '/$(FAMILY)' -rounds $(ROUNDS) -seed $(SEED) -patience 5m
