# Builds for another system with zig, which must be on the PATH: --toolchain cmake/zig.cmake -DFIREFLY_TARGET=TRIPLE.
# The triple is zig's, and may end in the oldest version to run on, as x86_64-linux-gnu.2.28 does.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES FIREFLY_TARGET)
if(NOT FIREFLY_TARGET MATCHES "^(x86_64|aarch64)-(linux|windows|macos)")
    message(FATAL_ERROR "FIREFLY_TARGET must be a triple of zig's for Linux, Windows or macOS, such as aarch64-macos")
endif()
set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_1})
set(name_of_linux Linux)
set(name_of_windows Windows)
set(name_of_macos Darwin)
set(CMAKE_SYSTEM_NAME ${name_of_${CMAKE_MATCH_2}})
if(CMAKE_SYSTEM_NAME STREQUAL Darwin)
    set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool) # CMake insists on one, though building never calls it
    set(CMAKE_INSTALL_NAME_DIR @loader_path) # or a library is named by its path on this machine
    set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)
endif()

find_program(ZIG zig REQUIRED)
set(CMAKE_C_COMPILER ${ZIG} cc -target ${FIREFLY_TARGET})
set(CMAKE_CXX_COMPILER ${ZIG} c++ -target ${FIREFLY_TARGET})
set(CMAKE_C_ARCHIVE_CREATE "\"${ZIG}\" ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_APPEND ${CMAKE_C_ARCHIVE_CREATE})
set(CMAKE_C_ARCHIVE_FINISH "")
# Unlike other compilers, zig keeps debugging information, with this machine's paths, unless told not to.
set(CMAKE_C_FLAGS_INIT -g0)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -s)
