add_executable(mxu_print_bits mxu/print_bits.c)
target_link_libraries(mxu_print_bits PRIVATE test_support)
add_test(NAME mxu_neon COMMAND ${CMAKE_CURRENT_LIST_DIR}/neon.sh $<TARGET_FILE:mxu_print_bits>)
set_tests_properties(mxu_neon PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)

# Give oneDNN's place with -DCMAKE_PREFIX_PATH, or -DDNNL_INCLUDE_DIR and -DDNNL_LIBRARY.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h)
find_library(DNNL_LIBRARY dnnl)
if(DNNL_INCLUDE_DIR AND DNNL_LIBRARY)
    add_executable(bench_tile_engine EXCLUDE_FROM_ALL bench/tile_engine.c)
    target_compile_options(bench_tile_engine PRIVATE -idirafter ${DNNL_INCLUDE_DIR})
    target_link_libraries(bench_tile_engine PRIVATE test_support ${DNNL_LIBRARY})
endif()
