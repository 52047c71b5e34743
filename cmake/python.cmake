# The Python package. A build has a copy in python/, beside the program that it runs.
file(GLOB python_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/tilesim/*.py"
  "${PROJECT_SOURCE_DIR}/python/tilesim/py.typed")
foreach(source IN LISTS python_files)
  get_filename_component(name "${source}" NAME)
  configure_file("${source}" "python/tilesim/${name}" COPYONLY)
endforeach()
