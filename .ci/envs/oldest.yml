# The oldest Python that our package supports. oldest.txt has its packages.
channels: [conda-forge]
dependencies:
  - python=3.10
  - pip
