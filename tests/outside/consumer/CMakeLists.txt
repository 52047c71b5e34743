# A project that uses tilesim: from git if it is given a repository, and otherwise as installed.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(TILESIM_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(tilesim GIT_REPOSITORY "${TILESIM_REPOSITORY}" GIT_TAG "${TILESIM_COMMIT}")
  FetchContent_MakeAvailable(tilesim)
else()
  find_package(tilesim 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE tilesim::tilesim)
