# Causal grouped-query attention, cut by batch and by heads. The score matrix is never held.
topology: v5e-16
mesh: {data: -1, model: 4}
sizes: {batch: 4, length: 512, d: 512, heads: 8, kv_heads: 4, depth: 128}
tensors:
  x: {shape: [batch, length, d], dtype: bf16, sharding: [data]}
  gain: {shape: [d], dtype: bf16, fill: 1}
  wq: {shape: [d, heads, depth], dtype: bf16, sharding: [null, model], scale: 0.05}
  wk: {shape: [d, kv_heads, depth], dtype: bf16, sharding: [null, model], scale: 0.05}
  wv: {shape: [d, kv_heads, depth], dtype: bf16, sharding: [null, model], scale: 0.05}
  wo: {shape: [heads, depth, d], dtype: bf16, sharding: [model], scale: 0.05}
steps:
  - {op: rms_norm, inputs: [x, gain], output: n}
  - {op: einsum, equation: "bsd,dhe->bshe", inputs: [n, wq], output: q}
  - {op: einsum, equation: "bsd,dhe->bshe", inputs: [n, wk], output: k}
  - {op: einsum, equation: "bsd,dhe->bshe", inputs: [n, wv], output: v}
  - {op: attention, inputs: [q, k, v], output: a, causal: true}
  - {op: einsum, equation: "bshe,hed->bsd", inputs: [a, wo], output: y, sharding: [data]}
  - {op: add, inputs: [x, y], output: y}
