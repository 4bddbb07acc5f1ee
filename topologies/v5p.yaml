# TPU v5p slices: v5p-8 to v5p-17920, or v5p:AxBxC.
name: v5p
chip: v5p
torus:
  shape: [2, 2, 1]                           # assumed when a name gives none
  wrap: {all_multiples_of: 4}                # MaxText accelerator_to_spec_map.py
  board: [2, 2, 1]                           # assumed: as v4
  rack: [4, 4, 4]                            # Cloud TPU docs, v5p
  host: [2, 2, 1]                            # MaxText accelerator_to_spec_map.py
  optical_cubes: 140                         # Cloud TPU docs, v5p
generation:
  pod_chips: 8960                            # Cloud TPU docs, v5p
  counted_per_chip: 2                        # Cloud names count cores
  # MaxText accelerator_to_spec_map.py; larger slices are whole cubes
  shapes: [2x2x1, 2x2x2, 2x2x4, 2x4x4]
  jax_orders:                                # JAX mesh_utils.py
    - {shape: 2x2x2, order: [0, 1, 3, 2, 6, 7, 5, 4]}
interconnect:
  links:
    c2c:
      bandwidth_gbps: 100                    # Cloud TPU docs, v5p
      latency_us: 1                          # scaling book; none is published by tier
    b2b:
      bandwidth_gbps: 100                    # Cloud TPU docs, v5p
      latency_us: 1                          # scaling book; none is published by tier
    r2r:
      bandwidth_gbps: 100                    # Cloud TPU docs, v5p
      latency_us: 1                          # scaling book; none is published by tier
    p2p:
      bandwidth_gbps: 6.25                   # scaling book
      latency_us: 25                         # assumed
  comm_params:
    enable_compute_comm_overlap: true        # assumed
    network_efficiency: 0.864                # fitted
    bandwidth_utilization: 1                 # assumed: part of the efficiency
    sync_latency_us: 4                       # fitted
    switch_latency_us: 0                     # assumed: part of p2p's latency
    cable_latency_us: 0                      # assumed: part of the other latencies
    memory_read_latency_us: 0                # assumed: part of the other latencies
    memory_write_latency_us: 0               # assumed: part of the other latencies
    noc_latency_us: 0                        # assumed: part of the other latencies
    die_to_die_latency_us: 0                 # assumed: part of the other latencies
