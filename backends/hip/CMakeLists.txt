# It needs nothing of ROCm's to build: interface.h says why.
file(GLOB sources CONFIGURE_DEPENDS *.c)
tenon_add_plugin(hip ${sources})
tenon_use_gpu(tenon-hip ${CMAKE_CURRENT_SOURCE_DIR}/device)
