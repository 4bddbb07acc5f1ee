# The command, the library with its CMake and pkg-config files, examples, docs, and a .deb.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tpuslice)
set(data_dir ${CMAKE_INSTALL_DATADIR}/tpuslice)

install(TARGETS tpuslice)
install(TARGETS libtpuslice)
install(DIRECTORY include/tpuslice TYPE INCLUDE)
install(DIRECTORY examples jobs topologies slurm DESTINATION ${data_dir} USE_SOURCE_PERMISSIONS)
install(FILES python/tpuslice_jax.py DESTINATION lib/python3/dist-packages)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES packaging/completion.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tpuslice)

# The library is static, so its users link what it uses.
set(used_libraries ${MPI_C_LIBRARIES} ${YAML_LINK_LIBRARIES} ${JANSSON_LINK_LIBRARIES}
    ${OpenMP_C_LIBRARIES} -lm)
list(FILTER used_libraries EXCLUDE REGEX "libpthread")
list(JOIN used_libraries " " used_libraries_text)
file(RELATIVE_PATH prefix_from_pkgconfig
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(packaging/tpuslice.pc.in tpuslice.pc @ONLY)
configure_package_config_file(packaging/tpusliceConfig.cmake.in tpusliceConfig.cmake
    INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(tpusliceConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tpuslice.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/tpusliceConfig.cmake
    ${PROJECT_BINARY_DIR}/tpusliceConfigVersion.cmake DESTINATION ${package_dir})

if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET tpuslice POST_BUILD
        COMMAND sh ${PROJECT_SOURCE_DIR}/packaging/man_page.sh $<TARGET_FILE:tpuslice> tpuslice.1
        BYPRODUCTS tpuslice.1 VERBATIM)
    install(FILES ${PROJECT_BINARY_DIR}/tpuslice.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tpuslice project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenmpi-dev, libyaml-dev, libjansson-dev")
include(CPack)
