include(CMakeFindDependencyMacro)
find_dependency(OpenCL)

include("${CMAKE_CURRENT_LIST_DIR}/clreach-library.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/clreach-command.cmake" OPTIONAL)
include("${CMAKE_CURRENT_LIST_DIR}/clreach-hook.cmake")
