# The newest Python. newest.txt has its packages, except PyTorch, whose wheels on PyPI bring gigabytes of CUDA.
channels: [conda-forge]
dependencies:
  - python=3.14
  - pip
  - numpy=2.5
  - pytorch=2.10.0=cpu_generic*
  - torchvision=0.25.0=cpu*
