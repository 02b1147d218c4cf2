#include <gtest/gtest.h>

#include <iostream>

// Ends with the same line as `bide test`, so that tally.py can add up all the suites.
int main(int count, char** arguments) {
    testing::InitGoogleTest(&count, arguments);
    const int status = RUN_ALL_TESTS();
    const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
    std::cout << tests.successful_test_count() << " passed, " << tests.failed_test_count() << " failed\n";
    return status;
}
