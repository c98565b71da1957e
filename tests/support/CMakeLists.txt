add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support INTERFACE GTest::gtest_main GTest::gmock)
