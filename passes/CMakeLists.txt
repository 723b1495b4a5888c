file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(clreach-passes STATIC ${sources})
set_target_properties(clreach-passes PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(clreach-passes PUBLIC clreach-settings clreach-isl clreach-cJSON clreach-xxHash m)
