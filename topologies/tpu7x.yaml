# TPU7x slices: tpu7x-2 to tpu7x-18432, or tpu7x:AxBxC.
name: tpu7x
chip: tpu7x
torus:
  shape: [2, 2, 1]                           # assumed when a name gives none
  wrap: {all_multiples_of: 4}                # MaxText accelerator_to_spec_map.py
  board: [2, 2, 1]                           # assumed: as v4
  rack: [4, 4, 4]                            # Cloud TPU docs, tpu7x
  host: [2, 2, 1]                            # MaxText accelerator_to_spec_map.py
  optical_cubes: 144                         # Cloud TPU docs, TPU7x
generation:
  pod_chips: 9216                            # Cloud TPU docs, TPU7x
  counted_per_chip: 2                        # Cloud names count cores
  # MaxText accelerator_to_spec_map.py; larger slices are whole cubes
  shapes: [1x1x1, 2x2x1, 2x2x2, 2x2x4, 2x4x4]
  jax_orders:                                # JAX mesh_utils.py
    - {shape: 2x2x1, order: [0, 1, 2, 3, 6, 7, 4, 5]}
    - {shape: 2x2x2, order: [0, 1, 2, 3, 6, 7, 4, 5]}
    - {shape: 2x2x4, order: [0, 1, 2, 3, 6, 7, 4, 5]}
interconnect:
  links:
    c2c:
      bandwidth_gbps: 100                    # Cloud TPU docs, TPU7x
      latency_us: 1                          # scaling book; none is published by tier
    b2b:
      bandwidth_gbps: 100                    # Cloud TPU docs, TPU7x
      latency_us: 1                          # scaling book; none is published by tier
    r2r:
      bandwidth_gbps: 100                    # Cloud TPU docs, TPU7x
      latency_us: 1                          # scaling book; none is published by tier
    p2p:
      bandwidth_gbps: 12.5                   # Cloud TPU docs, TPU7x
      latency_us: 25                         # assumed
  comm_params:
    enable_compute_comm_overlap: true        # assumed
    network_efficiency: 0.9                  # fitted
    bandwidth_utilization: 1                 # assumed: part of the efficiency
    sync_latency_us: 10                      # fitted
    switch_latency_us: 0                     # assumed: part of p2p's latency
    cable_latency_us: 0                      # assumed: part of the other latencies
    memory_read_latency_us: 0                # assumed: part of the other latencies
    memory_write_latency_us: 0               # assumed: part of the other latencies
    noc_latency_us: 0                        # assumed: part of the other latencies
    die_to_die_latency_us: 0                 # assumed: part of the other latencies
