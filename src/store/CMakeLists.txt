find_package(libdeflate REQUIRED)
find_library(SQLITE_LIBRARY sqlite3 REQUIRED)

sigmaslam_module(store USES graph io places
  PRIVATE libdeflate::libdeflate_shared TBB::tbb ${SQLITE_LIBRARY}
  TEST_USES pipeline)
if(TARGET test_store)
  target_compile_definitions(test_store PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
endif()
include(${PROJECT_SOURCE_DIR}/cmake/schemas.cmake)
sigmaslam_schemas(store)
