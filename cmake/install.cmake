# What `cmake --install` puts where.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(tilesim_headers "${CMAKE_INSTALL_INCLUDEDIR}/tilesim")
set(tilesim_package "${CMAKE_INSTALL_LIBDIR}/cmake/tilesim")

install(TARGETS tilesim)
install(DIRECTORY configs schemas workloads DESTINATION "${CMAKE_INSTALL_DATADIR}/tilesim")
install(FILES CHANGELOG.md README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)  # Where Debian looks.
install(DIRECTORY docs TYPE DOC)

install(TARGETS tilesim_library EXPORT tilesimTargets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" "${tilesim_headers}")
install(DIRECTORY include/tilesim/ models sim DESTINATION "${tilesim_headers}"
  FILES_MATCHING PATTERN "*.hpp" PATTERN web EXCLUDE)

install(EXPORT tilesimTargets NAMESPACE tilesim:: DESTINATION "${tilesim_package}")
write_basic_package_version_file(tilesimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/dependencies.cmake cmake/tilesimConfig.cmake
  "${PROJECT_BINARY_DIR}/tilesimConfigVersion.cmake" DESTINATION "${tilesim_package}")
