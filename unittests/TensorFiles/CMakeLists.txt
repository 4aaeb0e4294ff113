add_executable(WeftFileTests ColumnsTest.cpp FileTest.cpp NpyTest.cpp
  TextTest.cpp)
target_link_libraries(WeftFileTests PRIVATE WeftTensorFiles GTest::gtest_main)
weft_precompile(WeftFileTests <gtest/gtest.h>)
add_test(NAME WeftFileTests COMMAND WeftFileTests)
