add_library(clreach-reports STATIC embed.c footprint.c text.c)
target_link_libraries(clreach-reports PUBLIC clreach-passes)
