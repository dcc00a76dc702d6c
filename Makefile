GO ?= go
export CGO_ENABLED = 0

.PHONY: build test lint clean

build:
	$(GO) build -o bin/refract ./cmd/refract

test:
	$(GO) test ./...

lint:
	$(GO) vet ./...
	golangci-lint run

clean:
	rm -rf bin dist

include $(wildcard mk/*.mk)
