# These need only Go and make, except dist (git, tar) and generate-python (the grpcio-tools of .ci/envs/oldest.txt).
TOOL = go tool -modfile=$(CURDIR)/tools/go.mod
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
PYTHON = python
DATA = HR-ShanghaiTech.zip

.PHONY: build demo test bench generate generate-python lint dist model

build:
	go build -o bin/ ./cmd/...

demo: build
	bin/skelwatch demo

test:
	go test ./...

bench:
	go run ./internal/sim/bench

generate:
	$(TOOL) buf generate
	go generate ./...

generate-python:
	$(PYTHON) -m grpc_tools.protoc -I proto --python_out=api/python --pyi_out=api/python \
		$(patsubst %,skelwatch/v1/%.proto,pose findings scoring classify events cameras)

lint:
	$(TOOL) golangci-lint run ./...
	cd internal/compute/kernel/gen && $(TOOL) golangci-lint run ./...
	$(TOOL) buf lint

# Go stamps the commit into each program, so --version needs no flag here.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=skelwatch-$$platform; \
		CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} \
			go build -buildvcs=true -trimpath -ldflags='-s -w' -o dist/$$name/ ./cmd/...; \
		cp -R LICENSE README.md docs deploy dist/$$name/; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done

model:
	go run ./cmd/skelwatch-train fit $(DATA) --resolution 856x480 --general-only --out model/default.safetensors
