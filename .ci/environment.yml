# The programs that the checks and the integration tests need and Debian lacks, or has too old.
channels: [conda-forge]
dependencies:
  - python=3.12
  - grpcio
  - grpcio-tools=1.78.1 # what the committed Python code was generated with
  - protobuf
  - numpy
  - pip
  - setuptools
  - pytest
  - mypy=1.20
  - ruff=0.16
  - types-protobuf
  - grpcurl
  - kubernetes-helm
  - kubernetes-server
  - kubernetes-client
  - etcd
  - docker-compose
