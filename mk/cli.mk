.PHONY: dist test-slurm

dist:
	scripts/dist.sh

test-slurm:
	REFRACT_TEST_SLURM=1 scripts/with-slurm.sh $(GO) test -count=1 -run TestSlurm ./internal/cli
