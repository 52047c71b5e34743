find_package(benchmark REQUIRED)
find_package(OpenMP REQUIRED)

# A program of its own, so that it alone is built for this computer's instructions.
add_executable(eigen_product eigen/main.cpp)
target_compile_options(eigen_product PRIVATE -march=native)
target_link_libraries(eigen_product PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)

add_executable(tilesim_bench)
add_dependencies(tilesim_bench tilesim eigen_product)
tilesim_add_folders(tilesim_bench tests/bench)
target_link_libraries(tilesim_bench
  PRIVATE tilesim_library benchmark::benchmark_main nlohmann_json::nlohmann_json)
target_compile_definitions(tilesim_bench PRIVATE
  TILESIM_PROGRAM="$<TARGET_FILE:tilesim>" TILESIM_EIGEN_PRODUCT="$<TARGET_FILE:eigen_product>"
  TILESIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
