# Presets and the HTML page are compiled in, so that the command works from any directory.
# Included, this file defines tpuslice_embed; run as a script, it writes the C source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    function(tpuslice_embed source_variable)
        file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
            topologies/*.yaml src/report/page/*)
        set(source ${PROJECT_BINARY_DIR}/embedded_files.c)
        add_custom_command(OUTPUT ${source}
            COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${source} -P cmake/Embed.cmake
            DEPENDS ${files} cmake/Embed.cmake
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
        set(${source_variable} ${source} PARENT_SCOPE)
    endfunction()
    return()
endif()

set(entries "")
foreach(path IN LISTS FILES)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    file(SIZE ${path} bytes)
    string(APPEND entries "    {\"${path}\", \"${escaped}\", ${bytes}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.h\"\n"
    "const ts_embedded_file ts_embedded_files[] = {\n${entries}    {NULL, NULL, 0}};\n")
