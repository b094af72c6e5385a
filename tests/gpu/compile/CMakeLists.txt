# The vendors' own compilers, on the programs that the conformance suite asks of the simulator.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(programs ${PROJECT_BINARY_DIR}/gpu-programs)

add_library(gpu-compile-main OBJECT main.c programs.c)
target_link_libraries(gpu-compile-main PUBLIC tenon-gpu m)

# add_compiler(KIND VARIABLE=TOOLKIT ARCHITECTURE OTHER): for each architecture, a test of half of
# a sample, and one of all the programs that only `ctest -C whole` runs.
function(add_compiler kind toolkit)
  add_executable(gpu-compile-${kind} ${kind}.c $<TARGET_OBJECTS:tenon-${kind}>)
  target_include_directories(gpu-compile-${kind} PRIVATE ${PROJECT_SOURCE_DIR}/backends/${kind})
  target_link_libraries(gpu-compile-${kind} PRIVATE gpu-compile-main tenon-gpu)
  foreach(architecture IN LISTS ARGN)
    set(command gpu-compile-${kind} ${architecture} ${programs})
    list(FIND ARGN ${architecture} half)
    add_test(NAME gpu/compile/sample/${architecture} COMMAND ${command} ${half})
    add_test(NAME gpu/compile/whole/${architecture} CONFIGURATIONS whole COMMAND ${command})
    set_tests_properties(gpu/compile/sample/${architecture} gpu/compile/whole/${architecture}
      PROPERTIES LABELS "gpu;slow" FIXTURES_REQUIRED gpu-programs TIMEOUT 3600
      ENVIRONMENT "${toolkit};TENON_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
  endforeach()
endfunction()

if(TARGET tenon-cuda)
  add_compiler(cuda CUDA_HOME=${TENON_CUDA_INCLUDE_DIR}/.. sm_80 sm_90)
endif()

find_library(TENON_HIP_LIBRARY amdhip64 HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib)
if(TENON_HIP_LIBRARY)
  get_filename_component(folder ${TENON_HIP_LIBRARY} DIRECTORY)
  add_compiler(hip ROCM_PATH=${folder}/.. gfx90a gfx1100)
else()
  tenon_skip_gpu_part("the tests of hipRTC" "libamdhip64 was not found. `make deps-hip` gets it.")
endif()
