# From the top of a checkout: conda env create --name boundbench --file workflow/envs/boundbench.yaml
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python 3.14.*
  - pip
  - pip:
      - --constraint ../../requirements.lock
      - ../..
