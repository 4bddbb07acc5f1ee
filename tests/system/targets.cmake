# Each of these needs a program beyond the build's own, and is a test wherever that is installed.
function(add_system_test name script program)
    find_program(SYSTEM_TEST_${program} ${program} PATHS /usr/sbin)
    if(SYSTEM_TEST_${program} AND NOT TPUSLICE_SANITIZE)
        add_test(NAME system_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
        set_tests_properties(system_${name} PROPERTIES TIMEOUT 300 LABELS system)
    endif()
endfunction()

add_system_test(slurm system/slurm.sh slurmctld)
add_system_test(install system/install.sh dpkg-shlibdeps)

add_system_test(docs system/docs.sh bash)
