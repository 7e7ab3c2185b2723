# The programs that the checks and the integration tests need and Debian lacks, or has too old.
channels: [conda-forge]
dependencies:
  - python=3.12
  - grpcio=1.78.1
  - protobuf=6.33.5
  - numpy=2.5
  - pip=26.2
  - setuptools=84.0
  - uv=0.12.21
  - mypy=1.20
  - ruff=0.16
  - grpcurl=1.9.3
  - kubernetes-helm=4.2.0
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
  - etcd=3.4.16
  - docker-compose=5.5.1
  - mediamtx=1.17.1
