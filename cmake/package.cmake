# The Debian package that `cpack` makes.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tilesim authors" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Plans a YAML workload or an ONNX model, runs it on SystemC tiles, and reports
cycles and memory beside the planner's estimate. With the C++ library and the
Python package.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only the Python package, or a program that links the library, needs these.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS
  libboost-graph-dev libcsv-dev libfmt-dev libmuparser-dev libonnx-dev libprotobuf-dev
  libsystemc-dev libtbb-dev libyaml-cpp-dev pkgconf python3)
include(CPack)
