add_executable(tilesim_fuzz readers.cpp)
target_link_libraries(tilesim_fuzz PRIVATE tilesim_library nlohmann_json::nlohmann_json)
target_link_options(tilesim_fuzz PRIVATE -fsanitize=fuzzer)

add_executable(tilesim_fuzz_seeds seeds.cpp)
target_link_libraries(tilesim_fuzz_seeds PRIVATE tilesim_library onnx_proto)
target_link_options(tilesim_fuzz_seeds PRIVATE -fsanitize=fuzzer-no-link)
add_dependencies(tilesim_fuzz tilesim_fuzz_seeds)
