pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC libtpuslice tpuslice_internal PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC
    TS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TS_BINARY_DIR="${PROJECT_BINARY_DIR}"
    TS_MPIEXEC="${MPIEXEC_EXECUTABLE}")

# FOLDER/test_NAME.c is the cmocka program, and the CTest test, FOLDER_NAME.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS test_sources)
    string(REGEX REPLACE "^(.*)/test_(.*)\\.c$" "\\1_\\2" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

# A folder adds what else it builds, such as benchmarks, in its own targets.cmake.
file(GLOB extra_targets CONFIGURE_DEPENDS */targets.cmake)
foreach(targets IN LISTS extra_targets)
    include(${targets})
endforeach()
