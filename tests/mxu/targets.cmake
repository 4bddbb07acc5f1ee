add_executable(mxu_print_bits mxu/print_bits.c)
target_link_libraries(mxu_print_bits PRIVATE test_support)
add_test(NAME mxu_neon COMMAND ${CMAKE_CURRENT_LIST_DIR}/neon.sh $<TARGET_FILE:mxu_print_bits>)
set_tests_properties(mxu_neon PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
