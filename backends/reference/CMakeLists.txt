# Builds inside Tenon's tree, or on its own against an installed Tenon:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX -DCMAKE_BUILD_TYPE=Release && cmake --build build
cmake_minimum_required(VERSION 3.20)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(TenonReference LANGUAGES C)
  find_package(Tenon 1 REQUIRED)
  add_library(tenon-reference MODULE ${sources})
  target_link_libraries(tenon-reference PRIVATE Tenon::abi m)
  set_target_properties(tenon-reference PROPERTIES
    PREFIX ""
    C_STANDARD 11
    C_VISIBILITY_PRESET hidden)
  install(TARGETS tenon-reference LIBRARY DESTINATION lib/tenon)
else()
  tenon_add_plugin(reference ${sources})
endif()
