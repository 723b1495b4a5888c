file(GLOB sources CONFIGURE_DEPENDS analysis/*.c)
add_library(clreach-analysis STATIC ${sources})
set_target_properties(clreach-analysis PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(clreach-analysis PRIVATE
	ANALYZER_FROM_BIN="${CLREACH_ANALYZER_FROM_BIN}" ANALYZER_FROM_LIB="${CLREACH_ANALYZER_FROM_LIB}")
target_link_libraries(clreach-analysis PUBLIC clreach-passes ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS library/*.c)
add_library(clreach-library SHARED ${sources})
add_library(clreach::clreach ALIAS clreach-library)
set_target_properties(clreach-library PROPERTIES
	OUTPUT_NAME clreach EXPORT_NAME clreach VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
clreach_place(clreach-library LIBRARY "${CMAKE_INSTALL_FULL_LIBDIR}")
target_include_directories(clreach-library PUBLIC
	"$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(clreach-library PUBLIC OpenCL::OpenCL PRIVATE clreach-analysis Threads::Threads)
target_compile_options(clreach-library PRIVATE -fno-semantic-interposition)
target_link_options(clreach-library PRIVATE
	"LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map" LINKER:-Bsymbolic-functions)
