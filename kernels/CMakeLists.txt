add_library(clreach-host STATIC host.c)
target_link_libraries(clreach-host PUBLIC clreach-settings clreach::clreach)

foreach(name blur gauss product sparse stencil)
	add_executable(example-${name} example.c ${name}/problem.c ${name}/plain.c ${name}/with_clreach.c)
	clreach_add_kernels(example-${name} SOURCES ${name}/${name}.cl)
	target_link_libraries(example-${name} PRIVATE clreach-host)
	add_test(NAME example-${name} COMMAND example-${name})
endforeach()
