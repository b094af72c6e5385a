file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(tenon SHARED ${sources})
add_library(Tenon::tenon ALIAS tenon)
target_include_directories(tenon PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tenon PUBLIC tenon-abi PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)

# Ops are written in terms of other ops, which the library calls directly, not through the PLT.
target_compile_options(tenon PRIVATE -fno-semantic-interposition)
target_link_options(tenon PRIVATE -Wl,-Bsymbolic-functions
  -Wl,--version-script=${PROJECT_SOURCE_DIR}/abi/tenon.map)
if(NOT TENON_SANITIZE)
  target_link_options(tenon PRIVATE -Wl,--no-undefined)
endif()

# A struct literal names the fields that it uses, and leaves the rest zero on purpose.
target_compile_options(tenon PRIVATE -Wno-missing-field-initializers)

set_target_properties(tenon PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/abi/tenon.map)
