# The bits of a result must not depend on the compiler, so it may fuse nothing by itself.
target_compile_options(tpuslice_internal INTERFACE
    -ffp-contract=off -fno-math-errno -fno-trapping-math
    -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
    $<$<C_COMPILER_ID:GNU>:-ftree-vectorize -fvect-cost-model=dynamic>
    $<$<BOOL:${TPUSLICE_WERROR}>:-Werror>)
target_compile_definitions(tpuslice_internal INTERFACE
    _XOPEN_SOURCE=700 _DEFAULT_SOURCE _DARWIN_C_SOURCE TS_VERSION="${PROJECT_VERSION}")

if(TPUSLICE_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options(${sanitizers} -fno-omit-frame-pointer -O1 -g1)
    add_link_options(${sanitizers})
    target_compile_definitions(tpuslice_internal INTERFACE TS_NO_CLONES)
endif()

# A file named for an instruction set gets its flags, and is left out on other processors.
function(tpuslice_set_kernel_flags sources_variable)
    set(sources ${${sources_variable}})
    set(avx512_flags -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma)
    if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(FILTER sources EXCLUDE REGEX "_avx[^/]*\\.c$")
    endif()
    if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
        list(FILTER sources EXCLUDE REGEX "_neon\\.c$")
    endif()
    foreach(source IN LISTS sources)
        set(flags "")
        if(source MATCHES "_avx2\\.c$")
            set(flags -mavx2 -mfma)
        elseif(source MATCHES "_avx512\\.c$")
            set(flags ${avx512_flags})
        elseif(source MATCHES "_avx512_bf16\\.c$")
            set(flags ${avx512_flags} -mavx512bf16)
        elseif(source MATCHES "_avx512_vnni\\.c$")
            set(flags ${avx512_flags} -mavx512vnni)
        endif()
        if(flags AND TPUSLICE_SANITIZE) # So that sums stay in registers; operands are still watched.
            list(APPEND flags -O2 -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
        endif()
        set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${flags}")
    endforeach()
    set(${sources_variable} ${sources} PARENT_SCOPE)
endfunction()
