export CGO_ENABLED := 0

RELEASE := $(shell git describe --tags --exact-match 2>/dev/null || echo dev)
# The version is Go's stamp, which a -buildvcs=false in GOFLAGS must not take out of a release.
BUILD := go build -buildvcs=auto -ldflags '-s -w'
# Where `make install` puts it: under PREFIX if that is given, and else where `go install` would.
GO_BINDIR = $(or $(GOBIN),$(shell go env GOBIN),$(shell go env GOPATH | cut -d: -f1)/bin)
BINDIR ?= $(if $(PREFIX),$(patsubst ~/%,$(HOME)/%,$(PREFIX)/bin),$(GO_BINDIR))
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The Python that ships. Suites and fixtures are programs under test.
PYTHON_FILES = $(shell git ls-files '*.py' | grep -v -e /solution/ -e /start/ -e /testdata/)

.PHONY: build install demo test test-full test-servers test-browser verify-results lint fuzz bench dist python

build:
	$(BUILD) -o bin/reqledger ./cmd/reqledger

install:
	$(BUILD) -o '$(DESTDIR)$(BINDIR)/reqledger' ./cmd/reqledger

python:
	@command -v python3 >/dev/null || { echo 'python3 is missing: install Python 3.9 or later, which runs the programs under test' >&2; exit 2; }

# One seed of five arms, from a real model's recorded replies. The programs and their tests run anew.
TASKS ?= 12
demo: python build
	rm -rf bin/demo
	bin/reqledger run --replies results/spend-study --arms A,B,C,C+,D --seeds 1 --tasks $(TASKS) --out bin/demo
	bin/reqledger report bin/demo

# lint runs go vet, which here would analyse every dependency on a first run.
test: python
	go test -vet=off ./...

# Whole runs and proofs of the built-in suite, the kill points and the long simulations.
# The contract's tests are pinned, and `reqledger guard check` runs them.
test-full: python
	.ci/test-tagged full cmd/reqledger/contract

# Real servers, clients and runners, on loopback. docs/development.md lists them.
test-servers: python
	.ci/test-tagged servers

test-browser: python
	.ci/test-tagged browser

# In full, the two large campaigns would take most of an hour.
verify-results: python build
	for journal in results/*/journal.db.zst; do \
		case $$journal in */depot-closed/*|*/spend-study/*) final=--final;; *) final=;; esac; \
		bin/reqledger verify $$final $$(dirname $$journal) || exit; \
	done

lint:
	go vet -tags full,servers,browser ./...
	GOOS=darwin go vet ./...
	go tool -modfile=.ci/tools.mod golangci-lint run ./...
	ruff check --config .ci/ruff.toml $(PYTHON_FILES)
	for file in $(PYTHON_FILES); do mypy --config-file .ci/mypy.ini --strict $$file || exit; done
	shellcheck action/*.sh
	actionlint $(shell git grep -l '^jobs:' -- '*.yml')

FUZZTIME ?= 10s
fuzz:
	git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) ./$$(dirname $$file) || exit; \
	done

bench: python
	go run ./internal/dev/bench

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=reqledger-$(RELEASE)-$${platform%/*}-$${platform#*/}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -trimpath -o dist/$$name/reqledger ./cmd/reqledger; \
		mkdir -p dist/$$name/judge/judgepb; \
		cp judge/judgepb/judge.proto dist/$$name/judge/judgepb; \
		cp -R README.md CHANGELOG.md LICENSE docs examples action.yml action dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS
