# What find_package(tilesim) reads.
include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tilesimTargets.cmake")
