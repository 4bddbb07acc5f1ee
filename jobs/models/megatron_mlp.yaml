# Tensor parallelism as in Megatron-LM: the first weight is cut by columns and the second by rows,
# so one all-reduce ends the layer.
topology: v5e-16
mesh: {data: -1, model: 4}
sizes: {batch: 1024, d: 512, ff: 4*d}
rules: {hidden: model}
tensors:
  x: {shape: [batch, d], dtype: bf16, sharding: [data, null]}
  w1: {shape: [d, ff], dtype: bf16, sharding: [null, hidden], scale: 0.05}
  bias: {shape: [ff], dtype: bf16, sharding: [hidden]}
  w2: {shape: [ff, d], dtype: bf16, sharding: [hidden, null], scale: 0.05}
steps:
  - {op: matmul, inputs: [x, w1], output: h, sharding: [data, hidden]}
  - {op: add, inputs: [h, bias], output: h}
  - {op: gelu, inputs: [h], output: h}
  - {op: matmul, inputs: [h, w2], output: y, sharding: [data, null]}
