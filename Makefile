GO ?= go
export CGO_ENABLED = 0

.PHONY: build test race lint clean

build:
	$(GO) build -o bin/refract ./cmd/refract

test:
	$(GO) test ./...

# The packages that start goroutines of their own. Only the detector needs a C compiler.
race:
	CGO_ENABLED=1 $(GO) test -race . ./sparse ./hybrid $(addprefix ./internal/,kernel explore build lump offset format run experiment)

lint:
	$(GO) vet ./...
	golangci-lint run

clean:
	rm -rf bin dist

include $(wildcard mk/*.mk)
