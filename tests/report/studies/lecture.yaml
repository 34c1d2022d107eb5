# A little of every kind, with names that two kinds share.
name: lecture
datasets:
  votes: {generate: majority, rows: 64, features: 3, voters: 3}
  blobs: {generate: svm, rows: 64, features: 3, margin: 0.2, noise: 0.2}
problems:
  svm: {data: blobs, loss: hinge, penalty: l2, lam: 0.01, radius: 2}
convergence: {solvers: [gd, ogd, sgd], steps: [64, 1024], repeats: 2}
boosting:
  lecture: {data: votes, rounds: 4}
  adaboost: {data: votes, algorithm: adaboost, rounds: 12}
  adversary: {learner: adversary, gamma: 0.1, rounds: 50, controls: true}
generalization:
  svm: {data: blobs, model: halfspace, sizes: [10, 30], repeats: 2}
capacity:
  lecture: {features: 2, points: 4}
demonstrations:
  separability: {data: [blobs]}
