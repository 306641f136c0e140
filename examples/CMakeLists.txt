add_executable(example-solve solve.c)
target_link_libraries(example-solve PRIVATE firefly::firefly)
add_test(NAME example-solve COMMAND example-solve)
set_tests_properties(example-solve PROPERTIES PASS_REGULAR_EXPRESSION "at 75% of the loop the key is at")
