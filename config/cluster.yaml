# A study for a cluster: boundbench run config/cluster.yaml --profile slurm
name: cluster
title: Descent methods on a million rows
seed: 0

datasets:
  dense:  {generate: svm, rows: 1e6, features: 50, margin: 0.1, noise: 0.05, test_fraction: 0.1}
  sparse: {generate: svm, rows: 2e5, features: 5e4, density: 0.0015, margin: 0, noise: 0.05}
  linear: {generate: least_squares, rows: 1e6, features: 50, condition: 100, noise: 0.1}
  votes:  {generate: majority, rows: 1e6, features: 20, voters: 5}

problems:
  classify:
    data: [dense, sparse]
    loss: [hinge, logistic]
    penalty: squared_l2
    lam: [1e-2, 1e-3, 1e-4]
    radius: 5
  fit:   {data: linear, loss: [squared, absolute], radius: 0.5}
  worst: {instance: tight}

convergence:
  solvers:
    - {name: gd, step_scales: [0.25, 1, 4]}
    - {name: sgd, step_scales: [0.25, 1, 4]}
    - ogd
    - {name: pegasos, problems: [classify]}
    - {name: sgd_weighted, problems: [classify]}
  steps: auto
  repeats: 100
  max_work: 1e11
  controls: true

boosting:
  lecture:  {data: votes, gamma: 0.1}
  adaboost: {data: votes, algorithm: adaboost, gamma: 0.1, rounds: 1000}

generalization:
  stumps: {data: votes, gamma: 0.1, sizes: [1e3, 1e4, 1e5, 1e6], repeats: 20}
