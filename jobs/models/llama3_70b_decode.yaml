# One new token for each of 32 sequences, at the sizes of Llama 3 70B, for `estimate`. Reading the
# weights and the cache from HBM takes most of the time. Appending to the cache is left out.
topology: v5p:2x2x2
mesh: {data: -1, model: 8}
sizes:
  {batch: 32, context: 4096, d: 8192, ff: 28672, heads: 64, kv_heads: 8, depth: 128, layers: 80,
   vocabulary: 128256}
tensors:
  x: {shape: [batch, d], dtype: bf16, sharding: [data]}
  keys: {shape: [batch, context, kv_heads*depth], dtype: bf16, sharding: [data, null, model], layers: layers}
  values: {shape: [batch, context, kv_heads*depth], dtype: bf16, sharding: [data, null, model], layers: layers}
  wq: {shape: [d, heads*depth], dtype: bf16, sharding: [null, model], layers: layers}
  wkv: {shape: [d, 2*kv_heads*depth], dtype: bf16, sharding: [null, model], layers: layers}
  wo: {shape: [heads*depth, d], dtype: bf16, sharding: [model], layers: layers}
  w_gate: {shape: [d, ff], dtype: bf16, sharding: [null, model], layers: layers}
  w_up: {shape: [d, ff], dtype: bf16, sharding: [null, model], layers: layers}
  w_down: {shape: [ff, d], dtype: bf16, sharding: [model], layers: layers}
  w_out: {shape: [d, vocabulary], dtype: bf16, sharding: [null, model]}
steps:
  - op: repeat
    times: layers
    steps:
      - {op: rms_norm, inputs: [x], output: n}
      - {op: matmul, inputs: [n, wq], output: q}
      - {op: matmul, inputs: [n, wkv], output: new_key_and_value}
      - {op: reshape, inputs: [q], shape: [batch, 1, heads, depth], output: q}
      - {op: reshape, inputs: [keys], shape: [batch, context, kv_heads, depth], output: k}
      - {op: reshape, inputs: [values], shape: [batch, context, kv_heads, depth], output: v}
      - {op: attention, inputs: [q, k, v], output: a}
      - {op: reshape, inputs: [a], shape: [batch, heads*depth], output: a}
      - {op: matmul, inputs: [a, wo], output: y, sharding: [data]}
      - {op: add, inputs: [x, y], output: x}
      - {op: rms_norm, inputs: [x], output: n}
      - {op: matmul, inputs: [n, w_up], output: up}
      - {op: matmul, inputs: [n, w_gate], output: gate}
      - {op: silu, inputs: [gate], output: h}
      - {op: multiply, inputs: [h, up], output: h}
      - {op: matmul, inputs: [h, w_down], output: y, sharding: [data]}
      - {op: add, inputs: [x, y], output: x}
  - {op: rms_norm, inputs: [x], output: n}
  - {op: matmul, inputs: [n, w_out], output: logits}
