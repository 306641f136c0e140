add_executable(firefly-bench probe.c)
target_link_libraries(firefly-bench PRIVATE firefly-studio)
