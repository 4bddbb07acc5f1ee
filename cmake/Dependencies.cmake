find_package(PkgConfig REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

# What the project's own code, tests included, compiles and links against.
add_library(tpuslice_internal INTERFACE)
target_include_directories(tpuslice_internal INTERFACE src include)
target_include_directories(tpuslice_internal SYSTEM INTERFACE
    ${XXHASH_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(tpuslice_internal INTERFACE MPI::MPI_C PkgConfig::YAML PkgConfig::JANSSON m)

if(TPUSLICE_OPENMP)
    find_package(OpenMP COMPONENTS C)
endif()
if(OpenMP_C_FOUND)
    target_link_libraries(tpuslice_internal INTERFACE OpenMP::OpenMP_C)
else()
    target_compile_options(tpuslice_internal INTERFACE -fopenmp-simd -Wno-unknown-pragmas)
endif()
