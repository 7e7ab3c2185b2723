# These need only Go and make, except dist (git, tar) and generate-python (the grpcio-tools of .ci/envs/oldest.txt).
TOOL = go tool -modfile=$(CURDIR)/tools/go.mod
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
PYTHON = python
DATA = data
MODEL = model/default.safetensors
TRAIN = go run ./cmd/skelwatch-train

.PHONY: build demo test bench generate generate-python lint dist model act-model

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

# The embedded model. DATA is a folder with the data sets that docs/model-card.md names.
model:
	$(TRAIN) fit $(DATA)/HR-ShanghaiTech.zip --resolution 856x480 --general-only --out $(MODEL)
	$(MAKE) act-model

# Only its act network, and the general calibration, which leaves out what that recognises.
# The resolution is for the sets that state none: the act network needs only one that holds everybody.
act-model:
	$(TRAIN) acts fit $(patsubst %,$(DATA)/%.zip,Falls2017 FallVision RLVS JHMDB PoseTrack) \
		--normal $(DATA)/ShanghaiTech-YOLO.zip --normal $(DATA)/HR-ShanghaiTech.zip --hold-out-normal 0.5 \
		--mocap $(DATA)/Mocap.zip --resolution 1920x1080 --label 'run=^Falls2017/.*/n_R' \
		--label 'fight=^Mocap/.*/(strikes|martial)/' --label 'normal=^Mocap/.*/walk/' \
		--model $(MODEL) --out $(MODEL) $(ACT_FLAGS)
	$(TRAIN) calibrate $(DATA)/HR-ShanghaiTech.zip --resolution 856x480 --general-only --model $(MODEL) --out $(MODEL)
