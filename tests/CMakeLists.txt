find_library(CMOCKA cmocka REQUIRED)
find_path(CMOCKA_HEADERS cmocka.h REQUIRED)

add_library(firefly-fixtures STATIC core/fixtures.c)
target_include_directories(firefly-fixtures PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_include_directories(firefly-fixtures SYSTEM PUBLIC ${CMOCKA_HEADERS})
# cmocka 2 deprecates assert_in_range, and cmocka 1 lacks what replaces it.
target_compile_options(firefly-fixtures PUBLIC -Wno-deprecated-declarations)
target_link_libraries(firefly-fixtures PUBLIC firefly ${CMOCKA})

set(core_tests path rig formula energy guide kernels response solver masks lights pictures director example stage session
               template meter local_lights installation surround)
if(FIREFLY_THREADS)
    list(APPEND core_tests background)
endif()
if(NOT APPLE AND NOT (WIN32 AND ZIG)) # whose linkers cannot wrap a function
    list(APPEND core_tests memory)
endif()
foreach(name ${core_tests})
    add_executable(test-${name} core/test_${name}.c)
    target_link_libraries(test-${name} PRIVATE firefly-fixtures)
    add_test(NAME core-${name} COMMAND test-${name})
endforeach()
if(TARGET test-memory)
    target_link_options(test-memory PRIVATE -Wl,-wrap,malloc,-wrap,calloc)
endif()

if(FIREFLY_STUDIO)
    # Debian's Python modules belong to Debian's Python, whatever comes first on the PATH. A prefix's own goes first.
    find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
    file(GLOB cli_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cli CONFIGURE_DEPENDS cli/test_*.py)
    list(TRANSFORM cli_tests REPLACE "^test_(.*)\\.py$" "\\1")
    if(FIREFLY_VIEWER)
        add_executable(test-dropper cli/dropper.c)
        target_link_libraries(test-dropper PRIVATE PkgConfig::adwaita)
    else()
        list(REMOVE_ITEM cli_tests viewer editor)
    endif()
    foreach(name ${cli_tests})
        add_test(NAME cli-${name} COMMAND ${PYTHON} -B -m unittest test_${name}
                 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
        set_property(TEST cli-${name} PROPERTY ENVIRONMENT
            FIREFLY=$<TARGET_FILE:firefly-cli> FIREFLY_SANITIZE=${FIREFLY_SANITIZE}
            ASAN_OPTIONS=intercept_tls_get_addr=0 # or LeakSanitizer may crash on a library that was loaded late
            LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/foreign-leaks.txt)
    endforeach()
    if(FIREFLY_VIEWER)
        set_tests_properties(cli-viewer PROPERTIES COST 100) # the longest goes first
    endif()
    set_tests_properties(cli-data cli-figures PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")

    add_executable(test-job studio/test_job.c)
    target_link_libraries(test-job PRIVATE firefly::studio ${CMOCKA})
    add_test(NAME studio-job COMMAND test-job)

    add_executable(test-raster studio/test_raster.c)
    target_link_libraries(test-raster PRIVATE firefly-studio-static ${CMOCKA})
    add_test(NAME studio-raster COMMAND test-raster)

    if(FIREFLY_FUZZER)
        add_executable(firefly-fuzz fuzz/fuzz.c)
        target_link_libraries(firefly-fuzz PRIVATE firefly-studio-static)
        target_link_options(firefly-fuzz PRIVATE -fsanitize=fuzzer)
    endif()
endif()
