# How sources and data files become part of a target.

# Adds the sources of each folder under the given ones. A folder is one unit of a unity build.
function(tilesim_add_folders target)
  foreach(root IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${root}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    foreach(source IN LISTS sources)
      get_filename_component(folder "${source}" DIRECTORY)
      file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${folder}")
      string(MAKE_C_IDENTIFIER "${folder}" group)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
    endforeach()
    target_sources(${target} PRIVATE ${sources})
  endforeach()
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${TILESIM_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
endfunction()

# Writes generated/NAME.inc, which has {"name", "text"} for each file. PART is NAME, NAME_WE,
# or a folder that the names are relative to.
function(tilesim_embed table part)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(entries "")
  foreach(path IN LISTS ARGN)
    if(IS_ABSOLUTE "${part}")
      file(RELATIVE_PATH name "${part}" "${path}")
    else()
      get_filename_component(name "${path}" ${part})
    endif()
    file(READ "${path}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${table}.inc CONTENT "@entries@" @ONLY)
endfunction()
