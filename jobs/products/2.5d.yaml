# 2.5D: two layers each run SUMMA on half of the contraction, and their sums are added.
topology: torus:4x4x2
mesh: {x: 4, y: 4, z: 2}
sizes: {n: 1024}
tensors:
  a: {shape: [n, n], dtype: bf16, sharding: [x, y]}
  b: {shape: [n, n], dtype: bf16, sharding: [x, y]}
steps:
  - {op: matmul, inputs: [a, b], output: c, sharding: [x, y], algorithm: 2.5d}
