# Home Assistant pins its own Python and packages, which server/internal/delivery/testdata lists.
channels: [conda-forge]
dependencies:
  - python=3.13
