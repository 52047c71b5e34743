find_package(Catch2 2.13 REQUIRED)
find_path(TILESIM_VALIJSON valijson/validator.hpp REQUIRED)

add_executable(tilesim_tests main.cpp)
tilesim_add_folders(tilesim_tests tests/models tests/sim tests/support tests/whole)
target_include_directories(tilesim_tests SYSTEM PRIVATE "${TILESIM_VALIJSON}")
target_link_libraries(tilesim_tests
  PRIVATE tilesim_library Catch2::Catch2 Eigen3::Eigen nlohmann_json::nlohmann_json onnx_proto)
target_compile_definitions(tilesim_tests PRIVATE TILESIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests compile several times quicker unoptimised, and the library does the heavy work.
target_compile_options(tilesim_tests PRIVATE -O0)

# One CTest test per folder, by the tag that its cases carry.
file(GLOB_RECURSE folders CONFIGURE_DEPENDS *_test.cpp)
list(TRANSFORM folders REPLACE "^.*/([^/]+)/[^/]+$" "\\1")
list(REMOVE_DUPLICATES folders)
foreach(name IN LISTS folders)
  add_test(NAME ${name} COMMAND tilesim_tests --warn NoAssertions "[${name}]")
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No test cases matched"
    ENVIRONMENT "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/sanitizers/leaks.txt'")
endforeach()

# These cap the address space, which no sanitizer can bear.
if(NOT TILESIM_SANITIZE)
  foreach(name IN ITEMS limits mishaps)
    add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/outside/${name}.sh" $<TARGET_FILE:tilesim>)
  endforeach()
endif()

# Other builds compile these. This target is never built: it lists them for clang-tidy.
add_library(tilesim_linted OBJECT EXCLUDE_FROM_ALL fuzz/readers.cpp fuzz/seeds.cpp outside/consumer/main.cpp)
target_link_libraries(tilesim_linted PRIVATE tilesim_library nlohmann_json::nlohmann_json onnx_proto)
