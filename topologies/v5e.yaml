# TPU v5e slices: v5e-1 to v5e-256, or v5e:AxB.
name: v5e
chip: v5e
torus:
  shape: [2, 2]                              # assumed when a name gives none
  wrap: {side: 16}                           # MaxText accelerator_to_spec_map.py
  board: [2, 2]                              # assumed
  rack: [8, 8]                               # assumed
  host: [2, 4]                               # scaling book
generation:
  pod_chips: 256                             # Cloud TPU docs, v5e
  counted_per_chip: 1                        # Cloud names count chips
  # Cloud TPU docs, v5e
  shapes: [1x1, 2x2, 2x4, 4x4, 4x8, 8x8, 8x16, 16x16]
  jax_orders:                                # JAX mesh_utils.py
    - {shape: 2x2, order: [0, 1, 3, 2]}
    - {devices: 8, order: [0, 1, 2, 3, 7, 6, 5, 4]}
    - {shape: 4x4, longest_axis: 16, order: [0, 1, 2, 3, 7, 6, 5, 9, 10, 11, 15, 14, 13, 12, 8, 4]}
interconnect:
  links:
    c2c:
      bandwidth_gbps: 50                     # Cloud TPU docs, v5e
      latency_us: 1                          # scaling book; none is published by tier
    b2b:
      bandwidth_gbps: 50                     # Cloud TPU docs, v5e
      latency_us: 1                          # scaling book; none is published by tier
    r2r:
      bandwidth_gbps: 50                     # Cloud TPU docs, v5e
      latency_us: 1                          # scaling book; none is published by tier
    p2p:
      bandwidth_gbps: 3.125                  # scaling book
      latency_us: 25                         # assumed
  comm_params:
    enable_compute_comm_overlap: true        # assumed
    network_efficiency: 0.843                # fitted
    bandwidth_utilization: 1                 # assumed: part of the efficiency
    sync_latency_us: 4                       # fitted
    switch_latency_us: 0                     # assumed: part of p2p's latency
    cable_latency_us: 0                      # assumed: part of the other latencies
    memory_read_latency_us: 0                # assumed: part of the other latencies
    memory_write_latency_us: 0               # assumed: part of the other latencies
    noc_latency_us: 0                        # assumed: part of the other latencies
    die_to_die_latency_us: 0                 # assumed: part of the other latencies
