# TPU v3 slices: v3-8 to v3-2048, or v3:AxB.
name: v3
chip: v3
torus:
  shape: [2, 2]                              # assumed when a name gives none
  wrap: {side: 32}                           # assumed: only the pod's full side
  board: [2, 2]                              # assumed
  rack: [8, 8]                               # assumed
  host: [2, 4]                               # scaling book
generation:
  pod_chips: 1024                            # Cloud TPU docs, v3
  counted_per_chip: 2                        # Cloud names count cores
  # assumed between the board and the pod
  shapes: [2x2, 2x4, 4x4, 4x8, 8x8, 8x16, 16x16, 16x32, 32x32]
  jax_orders:                                # JAX mesh_utils.py
    - {devices: 8, order: [0, 1, 2, 3, 6, 7, 4, 5]}
    - {last_axis: 8, order: [0, 1, 2, 3, 6, 7, 4, 5]}
    - {order: [0]}
interconnect:
  links:
    c2c:
      bandwidth_gbps: 70                     # Jouppi et al. 2023, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    b2b:
      bandwidth_gbps: 70                     # Jouppi et al. 2023, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    r2r:
      bandwidth_gbps: 70                     # Jouppi et al. 2023, second-hand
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
