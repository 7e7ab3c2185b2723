# go tool -modfile=tools/go.mod buf generate
version: v2
plugins:
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-go]
    out: .
    opt: module=github.com/skelwatch/skelwatch
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-go-grpc]
    out: .
    opt: module=github.com/skelwatch/skelwatch
  - local: [go, tool, -modfile=tools/go.mod, protoc-gen-go-vtproto]
    out: .
    opt:
      - module=github.com/skelwatch/skelwatch
      - features=marshal+unmarshal+size+pool
      # Pooled messages keep their memory when they are reset, so a stream decodes into the same one again and again.
      - pool=github.com/skelwatch/skelwatch/api/skelwatchv1.Frame
      - pool=github.com/skelwatch/skelwatch/api/skelwatchv1.Detection
      - pool=github.com/skelwatch/skelwatch/api/skelwatchv1.StreamRequest
