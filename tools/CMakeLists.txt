# The library's target is called tenon, so the command's is not.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS tenon/*.c)
tenon_add_program(tenon-command ${sources})
target_link_libraries(tenon-command PRIVATE Library::jansson)
set_target_properties(tenon-command PROPERTIES OUTPUT_NAME tenon)
tenon_install_program(tenon-command)
