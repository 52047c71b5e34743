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
# Debian's Python looks here under /usr. The package finds the program from here, under any prefix.
install(FILES ${python_files} DESTINATION lib/python3/dist-packages/tilesim)

install(TARGETS tilesim_library EXPORT tilesimTargets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" "${tilesim_headers}")
install(DIRECTORY include/tilesim/ DESTINATION "${tilesim_headers}")
# The plain types that the public headers include.
foreach(header IN ITEMS
    models/core/count.hpp models/core/element_type.hpp models/core/elements.hpp
    models/core/errors.hpp models/core/random.hpp models/core/small_vector.hpp
    models/core/threads.hpp models/core/units.hpp models/core/version.hpp
    models/hardware/counters.hpp models/hardware/kernel.hpp
    models/hardware/profile.hpp models/hardware/request.hpp models/machine/machine.hpp
    models/program/medium.hpp models/tensor/array.hpp models/tensor/box.hpp
    models/tensor/interval.hpp models/tensor/shape.hpp sim/input/overrides.hpp
    sim/input/settings/setting.hpp sim/run/options.hpp)
  get_filename_component(folder "${header}" DIRECTORY)
  install(FILES "${header}" DESTINATION "${tilesim_headers}/${folder}")
endforeach()

install(EXPORT tilesimTargets NAMESPACE tilesim:: DESTINATION "${tilesim_package}")
write_basic_package_version_file(tilesimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/dependencies.cmake cmake/tilesimConfig.cmake
  "${PROJECT_BINARY_DIR}/tilesimConfigVersion.cmake" DESTINATION "${tilesim_package}")
