cmake_minimum_required(VERSION 3.22)
project(tilesim VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Cycle-level simulator of tiled, bulk-synchronous accelerators")

option(TILESIM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILESIM_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TILESIM_BUILD_FUZZER "Build the fuzzer, which needs Clang" OFF)
option(TILESIM_INSTALL "Make the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(TILESIM_UNITY_BUILD "Compile each folder as one unit, which is several times quicker" ON)
option(TILESIM_WARNINGS_AS_ERRORS "Fail on any compiler warning in the source" OFF)
set(TILESIM_SANITIZE "" CACHE STRING "Clang's sanitizers: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_file(TILESIM_CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED
  DOC "Chart.js 3, which the HTML pages carry")

include(cmake/flags.cmake)
include(cmake/sources.cmake)

file(GLOB machine_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.yaml")
tilesim_embed(builtin_machines NAME_WE ${machine_files})
file(GLOB web_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/sim/report/web/*")
tilesim_embed(web_files NAME ${web_files} "${TILESIM_CHART_JS}")
file(GLOB_RECURSE published_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/workloads/published/*"
  "${PROJECT_SOURCE_DIR}/workloads/resnet/*" "${PROJECT_SOURCE_DIR}/workloads/pretraining/*")
tilesim_embed(published_files "${PROJECT_SOURCE_DIR}/workloads" ${published_files}
  "${PROJECT_SOURCE_DIR}/workloads/resnet50.yaml"
  "${PROJECT_SOURCE_DIR}/workloads/resnet50_training.yaml"
  "${PROJECT_SOURCE_DIR}/workloads/bert_pretraining.yaml")
file(GLOB model_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/workloads/language_model/*")
tilesim_embed(builtin_workloads "${PROJECT_SOURCE_DIR}/workloads" ${model_files})
file(CONFIGURE OUTPUT generated/version.inc CONTENT "\"${PROJECT_VERSION}\"\n")

add_library(tilesim_library STATIC)
add_library(tilesim::tilesim ALIAS tilesim_library)
tilesim_add_folders(tilesim_library models sim)
tilesim_warn(tilesim_library)
set_target_properties(tilesim_library PROPERTIES OUTPUT_NAME tilesim EXPORT_NAME tilesim)
target_include_directories(tilesim_library
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}>"
  PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_compile_features(tilesim_library PUBLIC cxx_std_20)
# Fused multiply-adds would make values differ between computers.
target_compile_options(tilesim_library PRIVATE -ffp-contract=off -fopenmp-simd)
# Debian builds SystemC as C++17, and its link check refuses any other value here.
target_compile_definitions(tilesim_library PUBLIC SC_CPLUSPLUS=201703L)
target_link_libraries(tilesim_library
  PUBLIC Boost::boost fmt::fmt PkgConfig::SystemC
  PRIVATE muparser::muparser onnx_proto TBB::tbb tilesim::libcsv yaml-cpp
  "$<BUILD_INTERFACE:CLI11::CLI11;Eigen3::Eigen;nlohmann_json::nlohmann_json>")

add_executable(tilesim sim/cli/main.cpp)
tilesim_warn(tilesim)
target_link_libraries(tilesim PRIVATE tilesim_library)
if(NOT TILESIM_SANITIZE)  # A sanitizer brings its own allocator.
  pkg_check_modules(Jemalloc REQUIRED IMPORTED_TARGET jemalloc>=5.3)
  target_link_libraries(tilesim PRIVATE PkgConfig::Jemalloc)
endif()

include(cmake/python.cmake)

if(TILESIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TILESIM_BUILD_BENCHMARKS)
  add_subdirectory(tests/bench)
endif()
if(TILESIM_BUILD_FUZZER)
  add_subdirectory(tests/fuzz)
endif()
if(TILESIM_INSTALL)
  include(cmake/install.cmake)
  include(cmake/package.cmake)
endif()
