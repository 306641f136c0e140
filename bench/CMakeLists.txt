add_executable(firefly-bench probe.c)
target_link_libraries(firefly-bench PRIVATE firefly-studio)
add_executable(firefly-bench-live live.c)
target_link_libraries(firefly-bench-live PRIVATE firefly-studio)
