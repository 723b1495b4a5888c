file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(clreach-reports STATIC ${sources})
target_link_libraries(clreach-reports PUBLIC clreach-passes)
