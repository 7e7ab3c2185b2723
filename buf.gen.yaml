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
    # Only the messages that carry skeletons or scores, and their parts, are worth the generated code.
    types:
      - skelwatch.v1.StreamRequest
      - skelwatch.v1.StreamResponse
      - skelwatch.v1.StreamCamerasRequest
      - skelwatch.v1.StreamCamerasResponse
      - skelwatch.v1.ScoreClipRequest
      - skelwatch.v1.ScoreClipResponse
      - skelwatch.v1.ScoreTrajectoriesRequest
      - skelwatch.v1.ScoreTrajectoriesResponse
    opt:
      - module=github.com/skelwatch/skelwatch
      - features=marshal+unmarshal+size+pool
      # Pooled messages keep their memory when they are reset, so a stream decodes into the same one again and again.
      - pool=github.com/skelwatch/skelwatch/api/skelwatchv1.Frame
      - pool=github.com/skelwatch/skelwatch/api/skelwatchv1.Detection
      - pool=github.com/skelwatch/skelwatch/api/skelwatchv1.StreamRequest
      - pool=github.com/skelwatch/skelwatch/api/skelwatchv1.ChannelRequest
      - pool=github.com/skelwatch/skelwatch/api/skelwatchv1.StreamCamerasRequest
