# TPU v2 slices: v2-8 to v2-512, or v2:AxB.
name: v2
chip: v2
torus:
  shape: [2, 2]                              # assumed when a name gives none
  wrap: {side: 16}                           # assumed: only the pod's full side
  board: [2, 2]                              # assumed
  rack: [8, 8]                               # assumed
  host: [2, 2]                               # assumed
generation:
  pod_chips: 256                             # Cloud TPU docs, v2
  counted_per_chip: 2                        # Cloud names count cores
  # assumed between the board and the pod
  shapes: [2x2, 2x4, 4x4, 4x8, 8x8, 8x16, 16x16]
  jax_orders:                                # JAX mesh_utils.py
    - {devices: 8, order: [0, 1, 2, 3, 6, 7, 4, 5]}
    - {last_axis: 8, order: [0, 1, 2, 3, 6, 7, 4, 5]}
    - {order: [0]}
interconnect:
  links:
    c2c:
      bandwidth_gbps: 62                     # Jouppi et al. 2026, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    b2b:
      bandwidth_gbps: 62                     # Jouppi et al. 2026, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    r2r:
      bandwidth_gbps: 62                     # Jouppi et al. 2026, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    p2p:
      bandwidth_gbps: 6.25                   # assumed
      latency_us: 25                         # assumed
  comm_params:
    enable_compute_comm_overlap: true        # assumed
    network_efficiency: 0.88                 # assumed: measured links reach 84-93%
    bandwidth_utilization: 1                 # assumed: part of the efficiency
    sync_latency_us: 4                       # assumed
    switch_latency_us: 0                     # assumed: part of p2p's latency
    cable_latency_us: 0                      # assumed: part of the other latencies
    memory_read_latency_us: 0                # assumed: part of the other latencies
    memory_write_latency_us: 0               # assumed: part of the other latencies
    noc_latency_us: 0                        # assumed: part of the other latencies
    die_to_die_latency_us: 0                 # assumed: part of the other latencies
