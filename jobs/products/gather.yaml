# Gather, then multiply: every chip fetches a whole row of A and a whole column of B first.
topology: torus:4x4
mesh: {x: 4, y: 4}
sizes: {n: 1024}
tensors:
  a: {shape: [n, n], dtype: bf16, sharding: [x, y]}
  b: {shape: [n, n], dtype: bf16, sharding: [x, y]}
steps:
  - {op: matmul, inputs: [a, b], output: c, sharding: [x, y], algorithm: gather}
