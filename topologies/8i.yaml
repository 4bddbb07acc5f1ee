# TPU 8i on Boardfly: 8i-4 to 8i-1152, or 8i:AxBxC for chips a board, boards a group and groups.
name: 8i
chip: 8i
boardfly:
  shape: [4, 8, 36]                          # Google's TPU 8 deep dive, second-hand
generation:
  pod_chips: 1152                            # Google's TPU 8 deep dive, second-hand
  counted_per_chip: 1                        # assumed: a name counts chips
  jax_orders:                                # JAX mesh_utils.py
    - {devices: 4, order: [0, 1, 3, 2]}
interconnect:
  links:
    c2c:
      bandwidth_gbps: 200                    # booksim2's TPU notes, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    b2b:
      bandwidth_gbps: 200                    # booksim2's TPU notes, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    r2r:
      bandwidth_gbps: 200                    # booksim2's TPU notes, second-hand
      latency_us: 1                          # scaling book; none is published by tier
    p2p:
      bandwidth_gbps: 50                     # assumed: as 8t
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
