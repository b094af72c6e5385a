# The simulator lies beside the real plugins in the build tree, but is not installed.
file(GLOB sources CONFIGURE_DEPENDS plugin/*.c)
add_library(tenon-gpusim MODULE ${sources})
tenon_use_gpu(tenon-gpusim ${CMAKE_CURRENT_SOURCE_DIR}/device)
target_link_libraries(tenon-gpusim PRIVATE m)
target_link_options(tenon-gpusim PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/abi/plugin.map)
target_compile_definitions(tenon-gpusim PRIVATE SIM_COMPILER="${CMAKE_CXX_COMPILER}"
  SIM_COMPILER_NAME="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
set_target_properties(tenon-gpusim PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tenon)
add_dependencies(tenon-runner tenon-gpusim)

# Sanitizers and shadow stacks cannot follow a jump to another stack.
set_source_files_properties(plugin/fiber.c PROPERTIES
  COMPILE_OPTIONS "-fno-sanitize=all;-fcf-protection=none")
