add_executable(bench_vector EXCLUDE_FROM_ALL bench/vector.c)
target_link_libraries(bench_vector PRIVATE test_support)
