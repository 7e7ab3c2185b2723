version: "2"

run:
  build-tags: [integration]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [mosquitto]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: cmd, server, internal/pipeline, tracker and model, internal/nn, internal/kernel.
    depguard:
      rules:
        below-server:
          files: ["**/internal/pipeline/**", "**/internal/calibration/**", "**/api/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/server, desc: the server imports this package}
        libraries:
          files: ["**/tracker/*.go", "**/model/*.go", "**/pose/*.go", "**/internal/nn/**", "**/internal/kernel/**", "!$test"]
          deny:
            - {pkg: google.golang.org/grpc, desc: only the edges know of gRPC}
            - {pkg: github.com/prometheus, desc: only the edges know of Prometheus}
            - {pkg: github.com/skelwatch/skelwatch/api, desc: only the edges know of the wire format}
            - {pkg: github.com/skelwatch/skelwatch/server, desc: the server imports this package}
            - {pkg: github.com/skelwatch/skelwatch/internal/pipeline, desc: the pipeline imports this package}
        below-tracker:
          files: ["**/model/*.go", "**/pose/*.go", "**/internal/nn/**", "**/internal/kernel/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/tracker, desc: the pipeline joins tracker and model}
        below-model:
          files: ["**/tracker/*.go", "**/pose/*.go", "**/internal/nn/**", "**/internal/kernel/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/model, desc: the pipeline joins tracker and model}
        kernel:
          files: ["**/internal/kernel/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/internal/nn, desc: the graph's ops import the kernels}
        server:
          files: ["**/server/**", "!$test"]
          deny:
            - {pkg: gorgonia.org, desc: the server scores through the pipeline}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
