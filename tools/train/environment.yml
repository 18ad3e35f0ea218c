# The Python that trains the networks. For a GPU, put pytorch-gpu in place of pytorch-cpu.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - numpy=2.5.4
  - scipy=1.18.1
  - pysoundfile=0.14.0
  - soxr-python=1.1.0
  - music21=9.9.1
  - mido=1.2.10
