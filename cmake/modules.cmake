# sigmaslam_module(NAME [SHARED] [USES module...] [PUBLIC library...] [PRIVATE library...]
#                  [TEST_USES module...])
#
# Builds src/NAME into the library sigmaslam_NAME, and tests/NAME into the program tests/test_NAME.
# tools/check_levels.py holds the levels that say which modules a module may use.
function(sigmaslam_module name)
  cmake_parse_arguments(ARG "SHARED" "" "USES;PUBLIC;PRIVATE;TEST_USES" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND sigmaslam_)
  list(TRANSFORM ARG_TEST_USES PREPEND sigmaslam_)

  set(kind STATIC)
  if(ARG_SHARED)
    set(kind SHARED)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(sigmaslam_${name} ${kind} ${sources})
  target_include_directories(sigmaslam_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(sigmaslam_${name} PUBLIC ${ARG_USES} ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})

  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*.cpp)
  if(SIGMASLAM_TESTS AND tests)
    add_executable(test_${name} ${tests})
    target_link_libraries(test_${name} PRIVATE
      sigmaslam_${name} ${ARG_TEST_USES} ${ARG_PRIVATE} test_support)
    # Tests compile in about half the time at this level.
    target_compile_options(test_${name} PRIVATE -O1)
    set_target_properties(test_${name} PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  endif()
endfunction()
