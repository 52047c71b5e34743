cmake_minimum_required(VERSION 3.22)
project(tilesim VERSION 0.1.0 LANGUAGES CXX)

option(TILESIM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILESIM_UNITY_BUILD "Compile each folder as one unit, which is several times quicker" ON)
option(TILESIM_WARNINGS_AS_ERRORS "Fail on any compiler warning in the source" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_package(TBB REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
find_library(TILESIM_LIBCSV csv REQUIRED)
find_file(TILESIM_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, which the HTML pages carry")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12's optimiser imagines impossible copies inside Boost's small_vector and std::string.
  add_compile_options(-Wno-stringop-overread -Wno-stringop-overflow -Wno-restrict)
endif()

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

function(tilesim_warn target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion
    $<$<CXX_COMPILER_ID:Clang>:-Wno-sign-conversion>
    $<$<BOOL:${TILESIM_WARNINGS_AS_ERRORS}>:-Werror>)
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

file(GLOB machine_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.yaml")
tilesim_embed(builtin_machines NAME_WE ${machine_files})
file(GLOB web_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sim/report/web/*")
tilesim_embed(web_files NAME ${web_files} "${TILESIM_CHART_JS}")
file(GLOB_RECURSE published_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/workloads/published/*")
tilesim_embed(published_files "${PROJECT_SOURCE_DIR}/workloads/published" ${published_files})

add_library(tilesim_library STATIC)
tilesim_add_folders(tilesim_library models sim)
tilesim_warn(tilesim_library)
set_target_properties(tilesim_library PROPERTIES OUTPUT_NAME tilesim)
target_include_directories(tilesim_library
  PUBLIC "${PROJECT_SOURCE_DIR}" PRIVATE "${PROJECT_BINARY_DIR}/generated")
# Fused multiply-adds would make values differ between computers.
target_compile_options(tilesim_library PRIVATE -ffp-contract=off -fopenmp-simd)
# Debian builds SystemC as C++17, and its link check refuses any other value here.
target_compile_definitions(tilesim_library PUBLIC SC_CPLUSPLUS=201703L)
target_link_libraries(tilesim_library
  PUBLIC Boost::boost fmt::fmt PkgConfig::SystemC
  PRIVATE CLI11::CLI11 Eigen3::Eigen muparser::muparser nlohmann_json::nlohmann_json yaml-cpp
  onnx_proto TBB::tbb "${TILESIM_LIBCSV}")

add_executable(tilesim sim/cli/main.cpp)
tilesim_warn(tilesim)
target_link_libraries(tilesim PRIVATE tilesim_library jemalloc)

if(TILESIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
