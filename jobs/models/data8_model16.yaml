# Eight-way data and sixteen-way model parallelism on a v5e 8x16. Only the side of 16 wraps round,
# so the model axis has a ring and the data axis a line.
topology: v5e-128
mesh: {data: 8, model: 16}
sizes: {batch: 2048, d: 1024, ff: 4*d}
tensors:
  x: {shape: [batch, d], dtype: bf16, sharding: [data, model]}
  w1: {shape: [d, ff], dtype: bf16, sharding: [data, model], scale: 0.03}
  w2: {shape: [ff, d], dtype: bf16, sharding: [model, data], scale: 0.03}
steps:
  - {op: layer_norm, inputs: [x], output: n}
  - {op: matmul, inputs: [n, w1], output: h, sharding: [data, model]}
  - {op: gelu, inputs: [h], output: h}
  - {op: matmul, inputs: [h, w2], output: y, sharding: [data, model]}
  - {op: add, inputs: [x, y], output: y}
