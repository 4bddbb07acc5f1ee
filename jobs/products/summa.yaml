# SUMMA: panels are broadcast along rows and columns while the ones before are multiplied.
topology: torus:4x4
mesh: {x: 4, y: 4}
sizes: {n: 1024}
tensors:
  a: {shape: [n, n], dtype: bf16, sharding: [x, y]}
  b: {shape: [n, n], dtype: bf16, sharding: [x, y]}
steps:
  - {op: matmul, inputs: [a, b], output: c, sharding: [x, y], algorithm: summa}
