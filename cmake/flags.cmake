# Warnings, sanitizers and the fuzzer's coverage.

function(tilesim_warn target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion
    $<$<CXX_COMPILER_ID:Clang>:-Wno-sign-conversion>
    $<$<BOOL:${TILESIM_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12's optimiser imagines impossible copies inside Boost's small_vector and std::string.
  add_compile_options(-Wno-stringop-overread -Wno-stringop-overflow -Wno-restrict)
endif()

if(TILESIM_SANITIZE)
  add_compile_options(-fsanitize=${TILESIM_SANITIZE} -fno-sanitize-recover=all
    "-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/sanitizers/ignored.txt"
    -O1 -gline-tables-only -fno-omit-frame-pointer)
  # Clang would warn of what GCC 12's own library uses, and of loops that checks keep scalar.
  add_compile_options(-Wno-deprecated-declarations -Wno-pass-failed)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${TILESIM_SANITIZE})
  if(TILESIM_SANITIZE STREQUAL "thread")
    set_source_files_properties(models/kernels/float_product.cpp PROPERTIES
      COMPILE_DEFINITIONS TILESIM_THREAD_SANITIZER)
  endif()
endif()

if(TILESIM_BUILD_FUZZER)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
