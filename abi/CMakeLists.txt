add_library(tenon-abi INTERFACE)
target_include_directories(tenon-abi INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:include>)

install(DIRECTORY include/tenon DESTINATION include)
install(FILES manifest.json random.md DESTINATION share/tenon)
