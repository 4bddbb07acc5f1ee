# TPU 8t slices: 8t-1 to 8t-9600, or 8t:AxBxC. Names and small shapes are not published.
name: 8t
chip: 8t
torus:
  shape: [2, 2, 1]                           # assumed when a name gives none
  wrap: {all_multiples_of: 4}                # assumed: as TPU7x
  board: [2, 2, 1]                           # assumed: as TPU7x
  rack: [4, 4, 4]                            # assumed: as TPU7x
  host: [2, 2, 1]                            # assumed: as TPU7x
  optical_cubes: 150                         # Google's TPU 8 deep dive, second-hand
generation:
  pod_chips: 9600                            # Google's TPU 8 deep dive, second-hand
  counted_per_chip: 1                        # assumed: a name counts chips
  # assumed: as TPU7x; larger slices are whole cubes
  shapes: [1x1x1, 2x2x1, 2x2x2, 2x2x4, 2x4x4]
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
      bandwidth_gbps: 50                     # assumed: 4 times TPU7x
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
