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
    - gocognit
    - lll
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
    rules:
      # A struct tag cannot be folded, and the flags' help is in tags.
      - {linters: [lll], source: 'help:"'}
  settings:
    gocognit:
      min-complexity: 25
    lll:
      line-length: 120
    misspell:
      ignore-rules: [mosquitto]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way: cmd, server, internal/event, internal/score, tracker and model, internal/compute.
    depguard:
      rules:
        below-server:
          files: ["**/internal/event/**", "**/internal/score/**", "**/internal/state/**", "**/api/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/server, desc: the server imports this package}
        below-event:
          files: ["**/internal/score/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/internal/event, desc: events are made from scores}
        no-protobuf:
          files: ["**/internal/event/**", "**/internal/score/**", "**/internal/learn/**", "**/internal/data/**", "!$test"]
          deny:
            - {pkg: google.golang.org, desc: only the edges know of gRPC and protobuf}
            - {pkg: github.com/skelwatch/skelwatch/api, desc: only the edges know of the wire format}
        libraries:
          files: ["**/tracker/*.go", "**/model/*.go", "**/model/acts/*.go", "**/pose/*.go", "**/internal/compute/nn/**", "**/internal/compute/kernel/**", "!$test"]
          deny:
            - {pkg: google.golang.org/grpc, desc: only the edges know of gRPC}
            - {pkg: github.com/prometheus, desc: only the edges know of Prometheus}
            - {pkg: github.com/skelwatch/skelwatch/api, desc: only the edges know of the wire format}
            - {pkg: github.com/skelwatch/skelwatch/server, desc: the server imports this package}
            - {pkg: github.com/skelwatch/skelwatch/internal/score, desc: the pipeline imports this package}
        below-tracker:
          files: ["**/model/*.go", "**/model/acts/*.go", "**/pose/*.go", "**/internal/compute/nn/**", "**/internal/compute/kernel/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/tracker, desc: the pipeline joins tracker and model}
        below-model:
          files: ["**/tracker/*.go", "**/pose/*.go", "**/internal/compute/nn/**", "**/internal/compute/kernel/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/model, desc: the pipeline joins tracker and model}
        kernel:
          files: ["**/internal/compute/kernel/**", "!$test"]
          deny:
            - {pkg: github.com/skelwatch/skelwatch/internal/compute/nn, desc: the graph's ops import the kernels}
        server:
          files: ["**/server/**", "!$test"]
          deny:
            - {pkg: gorgonia.org, desc: the server scores through the pipeline}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
