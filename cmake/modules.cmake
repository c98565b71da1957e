option(SIGMASLAM_UNITY "Compile each folder as one unit: half the time from clean, more after an edit" ON)

# Names that are private to a file must therefore be unique in its folder. Highway compiles a file
# by including it again and again, so those stay alone.
function(sigmaslam_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SIGMASLAM_UNITY} UNITY_BUILD_MODE GROUP)
  if(SIGMASLAM_UNITY)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} is_kernel REGEX "HWY_TARGET_INCLUDE")
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(NOT is_kernel)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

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
  sigmaslam_unite(sigmaslam_${name})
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
