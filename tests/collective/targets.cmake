# Built as a user would build them: against the public headers alone.
foreach(example estimate star_all_reduce)
    add_executable(example_${example} ${PROJECT_SOURCE_DIR}/examples/${example}.c)
    target_link_libraries(example_${example} PRIVATE libtpuslice)
endforeach()
