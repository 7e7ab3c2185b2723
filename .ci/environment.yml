# The programs that the checks and the integration tests need and Debian lacks, or has too old.
channels: [conda-forge]
dependencies:
  - python=3.12
  - grpcio
  - grpcio-tools
  - protobuf
  - numpy
  - pip
  - setuptools
  - pytest
  - mypy
  - ruff
  - types-protobuf
  - grpcurl
  - kubernetes-helm
  - kubernetes-server
  - kubernetes-client
  - etcd
  - docker-compose
