# What all of the project's own code is compiled with, and the libraries that it stands on.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installed one, so the helpers are found in the same way.
foreach(kind BIN LIB)
	file(RELATIVE_PATH CLREACH_HELPERS_FROM_${kind} "${CMAKE_INSTALL_FULL_${kind}DIR}"
		"${CMAKE_INSTALL_FULL_LIBEXECDIR}/clreach")
endforeach()

function(clreach_place target kind folder)
	file(RELATIVE_PATH folder "${CMAKE_INSTALL_PREFIX}" "${folder}")
	set_target_properties(${target} PROPERTIES ${kind}_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/${folder}>")
endfunction()

function(clreach_find_library name header library package)
	find_path(CLREACH_${name}_INCLUDE ${header})
	find_library(CLREACH_${name}_LIBRARY ${library})
	if(NOT CLREACH_${name}_INCLUDE OR NOT CLREACH_${name}_LIBRARY)
		message(FATAL_ERROR "${name} is missing. On Debian: apt install ${package}")
	endif()
	add_library(clreach-${name} INTERFACE)
	target_include_directories(clreach-${name} SYSTEM INTERFACE "${CLREACH_${name}_INCLUDE}")
	target_link_libraries(clreach-${name} INTERFACE "${CLREACH_${name}_LIBRARY}")
endfunction()

clreach_find_library(isl isl/set.h isl libisl-dev)
clreach_find_library(cJSON cjson/cJSON.h cjson libcjson-dev)
clreach_find_library(xxHash xxhash.h xxhash libxxhash-dev)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

add_library(clreach-settings INTERFACE)
target_include_directories(clreach-settings INTERFACE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(clreach-settings INTERFACE _GNU_SOURCE XXH_INLINE_ALL CLREACH_VERSION="${PROJECT_VERSION}")
target_compile_options(clreach-settings INTERFACE -Wall -Wextra -ffunction-sections -fdata-sections
	$<$<BOOL:${CLREACH_WERROR}>:-Werror> $<$<CONFIG:>:-O2>)
target_link_options(clreach-settings INTERFACE LINKER:--gc-sections LINKER:--as-needed)
if(CLREACH_SANITIZE)
	set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
	if(CLREACH_SANITIZE STREQUAL thread)
		set(sanitizers -fsanitize=thread)
	endif()
	target_compile_options(clreach-settings INTERFACE ${sanitizers})
	target_link_options(clreach-settings INTERFACE ${sanitizers})
endif()
