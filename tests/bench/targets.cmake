add_executable(bench_vector EXCLUDE_FROM_ALL bench/vector.c)
target_link_libraries(bench_vector PRIVATE test_support)

add_executable(bench_smpi_patterns EXCLUDE_FROM_ALL bench/smpi_patterns.c)
target_link_libraries(bench_smpi_patterns PRIVATE MPI::MPI_C)

# Give oneDNN's place with -DCMAKE_PREFIX_PATH, or -DDNNL_INCLUDE_DIR and -DDNNL_LIBRARY.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h)
find_library(DNNL_LIBRARY dnnl)
if(DNNL_INCLUDE_DIR AND DNNL_LIBRARY)
    add_executable(bench_tile_engine EXCLUDE_FROM_ALL bench/tile_engine.c)
    target_compile_options(bench_tile_engine PRIVATE -idirafter ${DNNL_INCLUDE_DIR})
    target_link_libraries(bench_tile_engine PRIVATE test_support ${DNNL_LIBRARY})
endif()
