# TPU v4 slices: v4-8 to v4-8192, or v4:AxBxC.
name: v4
chip: v4
torus:
  shape: [2, 2, 1]                           # assumed when a name gives none
  wrap: {all_multiples_of: 4}                # MaxText accelerator_to_spec_map.py
  board: [2, 2, 1]                           # Jouppi et al. 2023, second-hand
  rack: [4, 4, 4]                            # Cloud TPU docs, v4
  host: [2, 2, 1]                            # MaxText accelerator_to_spec_map.py
  optical_cubes: 64                          # Cloud TPU docs, v4
generation:
  pod_chips: 4096                            # Cloud TPU docs, v4
  counted_per_chip: 2                        # Cloud names count cores
  # MaxText accelerator_to_spec_map.py; larger slices are whole cubes
  shapes: [2x2x1, 2x2x2, 2x2x4, 2x4x4]
interconnect:
  links:
    c2c:
      bandwidth_gbps: 50                     # Jouppi et al. 2023, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    b2b:
      bandwidth_gbps: 50                     # Jouppi et al. 2023, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    r2r:
      bandwidth_gbps: 50                     # Jouppi et al. 2023, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    p2p:
      bandwidth_gbps: 6.25                   # scaling book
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
