# A training step at the sizes of Llama 3 70B (Grattafiori et al., 2024), for `estimate` and
# `search`. Weights are sharded over `fsdp` and `model`, and repeated over `data`. Only each layer's
# input is saved; the rest is computed again. The backward passes of attention and of the norms are
# given as costs, the embedding lookup is left out, and the update is plain gradient descent.
topology: v5p:8x8x8
mesh: {data: -1, fsdp: 32, model: 8}
sizes:
  {batch: devices/4, length: 4096, d: 8192, ff: 28672, heads: 64, kv_heads: 8, depth: 128,
   layers: 80, vocabulary: 128256}
rules: {examples: [data, fsdp]}
prefetch: 6
tensors:
  x: {shape: [batch, length, d], dtype: bf16, sharding: [examples, null, model], donate: true}
  wq: {shape: [d, heads, depth], dtype: bf16, sharding: [fsdp, model], layers: layers, donate: true}
  wk: {shape: [d, kv_heads, depth], dtype: bf16, sharding: [fsdp, model], layers: layers, donate: true}
  wv: {shape: [d, kv_heads, depth], dtype: bf16, sharding: [fsdp, model], layers: layers, donate: true}
  wo: {shape: [heads, depth, d], dtype: bf16, sharding: [model, null, fsdp], layers: layers, donate: true}
  w_gate: {shape: [d, ff], dtype: bf16, sharding: [fsdp, model], layers: layers, donate: true}
  w_up: {shape: [d, ff], dtype: bf16, sharding: [fsdp, model], layers: layers, donate: true}
  w_down: {shape: [ff, d], dtype: bf16, sharding: [model, fsdp], layers: layers, donate: true}
  w_out: {shape: [d, vocabulary], dtype: bf16, sharding: [fsdp, model], donate: true}
steps:
  - op: repeat
    times: layers
    remat: true
    keep: [n1, q, k, v, a, n2, gate, up, h]
    steps:
      - {op: rms_norm, inputs: [x], output: n1, sharding: [examples]}
      - {op: einsum, equation: "bsd,dhe->bshe", inputs: [n1, wq], output: q}
      - {op: einsum, equation: "bsd,dhe->bshe", inputs: [n1, wk], output: k}
      - {op: einsum, equation: "bsd,dhe->bshe", inputs: [n1, wv], output: v}
      - {op: attention, inputs: [q, k, v], output: a, causal: true}
      - {op: einsum, equation: "bshe,hed->bsd", inputs: [a, wo], output: y, sharding: [examples, null, model]}
      - {op: add, inputs: [x, y], output: middle}
      - {op: rms_norm, inputs: [middle], output: n2, sharding: [examples]}
      - {op: matmul, inputs: [n2, w_gate], output: gate}
      - {op: matmul, inputs: [n2, w_up], output: up}
      - {op: silu, inputs: [gate], output: y}
      - {op: multiply, inputs: [y, up], output: h}
      - {op: matmul, inputs: [h, w_down], output: y, sharding: [examples, null, model]}
      - {op: add, inputs: [middle, y], output: x}
  - {op: rms_norm, inputs: [x], output: n, sharding: [examples]}
  - {op: matmul, inputs: [n, w_out], output: logits}
  - {op: softmax, inputs: [logits], output: d_logits}
  - {op: einsum, equation: "bsv,dv->bsd", inputs: [d_logits, w_out], output: dx, sharding: [examples, null, model]}
  - {op: einsum, equation: "bsd,bsv->dv", inputs: [n, d_logits], output: dw_out, sharding: [fsdp, model]}
  - op: repeat
    times: layers
    reverse: true
    steps:
      - {op: einsum, equation: "bsd,fd->bsf", inputs: [dx, w_down], output: dh, sharding: [examples, null, model]}
      - {op: einsum, equation: "bsf,bsd->fd", inputs: [h, dx], output: dw_down, sharding: [model, fsdp]}
      - {op: multiply, inputs: [dh, up], output: d_gate}
      - {op: silu_grad, inputs: [gate, d_gate], output: d_gate}
      - {op: silu, inputs: [gate], output: d_up}
      - {op: multiply, inputs: [d_up, dh], output: d_up}
      - {op: einsum, equation: "bsf,df->bsd", inputs: [d_gate, w_gate], output: dn1, sharding: [examples, null, model]}
      - {op: einsum, equation: "bsf,df->bsd", inputs: [d_up, w_up], output: dn2, sharding: [examples, null, model]}
      - {op: einsum, equation: "bsd,bsf->df", inputs: [n2, d_gate], output: dw_gate, sharding: [fsdp, model]}
      - {op: einsum, equation: "bsd,bsf->df", inputs: [n2, d_up], output: dw_up, sharding: [fsdp, model]}
      - {op: cost, inputs: [dx, dn1, dn2], like: dx, output: dx, split: true, bytes: 10*batch*length*d}
      - {op: einsum, equation: "bsd,hed->bshe", inputs: [dx, wo], output: da, sharding: [examples, null, model]}
      - {op: einsum, equation: "bshe,bsd->hed", inputs: [a, dx], output: dwo, sharding: [model, null, fsdp]}
      - {op: cost, inputs: [q, k, v, da], like: q, output: dq, split: true, flops: 3*batch*length*length*heads*depth}
      - {op: cost, inputs: [q, k, v, da], like: k, output: dk, split: true, flops: batch*length*length*heads*depth}
      - {op: cost, inputs: [q, k, da], like: v, output: dv, split: true, flops: batch*length*length*heads*depth}
      - {op: einsum, equation: "bshe,dhe->bsd", inputs: [dq, wq], output: dn1, sharding: [examples, null, model]}
      - {op: einsum, equation: "bshe,dhe->bsd", inputs: [dk, wk], output: dn2, sharding: [examples, null, model]}
      - {op: einsum, equation: "bshe,dhe->bsd", inputs: [dv, wv], output: dn3, sharding: [examples, null, model]}
      - {op: einsum, equation: "bsd,bshe->dhe", inputs: [n1, dq], output: dwq, sharding: [fsdp, model]}
      - {op: einsum, equation: "bsd,bshe->dhe", inputs: [n1, dk], output: dwk, sharding: [fsdp, model]}
      - {op: einsum, equation: "bsd,bshe->dhe", inputs: [n1, dv], output: dwv, sharding: [fsdp, model]}
      - {op: cost, inputs: [dx, dn1, dn2, dn3], like: dx, output: dx, split: true, bytes: 12*batch*length*d}
      - {op: subtract, inputs: [w_down, dw_down], output: w_down}
      - {op: subtract, inputs: [w_gate, dw_gate], output: w_gate}
      - {op: subtract, inputs: [w_up, dw_up], output: w_up}
      - {op: subtract, inputs: [wo, dwo], output: wo}
      - {op: subtract, inputs: [wq, dwq], output: wq}
      - {op: subtract, inputs: [wk, dwk], output: wk}
      - {op: subtract, inputs: [wv, dwv], output: wv}
  - {op: subtract, inputs: [w_out, dw_out], output: w_out}
outputs: [wq, wk, wv, wo, w_gate, w_up, w_down, w_out]
