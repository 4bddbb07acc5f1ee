cmake_minimum_required(VERSION 3.18)
project(tpuslice VERSION 0.1.0 LANGUAGES C DESCRIPTION "MPI-distributed emulator of a TPU slice")

option(TPUSLICE_OPENMP "Use all cores through OpenMP, where the compiler has it" ON)
option(TPUSLICE_WERROR "Treat warnings as errors" OFF)
option(TPUSLICE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Assertions stay in: a broken invariant must not become a wrong result.
set(CMAKE_C_FLAGS_RELEASE "-O2")

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Flags.cmake)
include(cmake/Embed.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
tpuslice_set_kernel_flags(library_sources)
tpuslice_embed(embedded_source)
add_library(libtpuslice STATIC ${library_sources} ${embedded_source})
set_target_properties(libtpuslice PROPERTIES OUTPUT_NAME tpuslice)
target_include_directories(libtpuslice PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(libtpuslice PRIVATE $<BUILD_INTERFACE:tpuslice_internal>)

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(tpuslice ${command_sources})
target_link_libraries(tpuslice PRIVATE libtpuslice tpuslice_internal)

include(cmake/Install.cmake)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
