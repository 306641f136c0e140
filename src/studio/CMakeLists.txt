# libfirefly-studio: readers, cameras, renderers, files, and the job that joins them.

file(GLOB_RECURSE studio_sources CONFIGURE_DEPENDS *.c *.cpp)
list(FILTER studio_sources EXCLUDE REGEX "/render/gl/|/studio/platform/|/unpack\\.cpp$")
list(APPEND studio_sources render/gl/scene.c ${platform_folder}/process.c)
add_library(firefly-studio-objects OBJECT ${studio_sources})
target_include_directories(firefly-studio-objects PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(firefly-studio-objects PUBLIC firefly-raster firefly-dependencies)
target_link_options(firefly-studio-objects INTERFACE ${platform_drop_unused})
foreach(part firefly-studio-objects firefly-raster)
    target_compile_definitions(${part} PRIVATE FLY_EXPORTS)
    set_target_properties(${part} PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
endforeach()

# Only this program links dlib's library. The studio takes the detector that it unpacks, and dlib's headers.
add_executable(firefly-unpack-detector vision/dlib/unpack.cpp)
target_link_libraries(firefly-unpack-detector PRIVATE ${DLIB})
target_include_directories(firefly-unpack-detector SYSTEM PRIVATE ${DLIB_HEADERS})
set_target_properties(firefly-unpack-detector PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT hog_filters.cpp COMMAND firefly-unpack-detector hog_filters.cpp DEPENDS firefly-unpack-detector)
target_sources(firefly-studio-objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/hog_filters.cpp)
# dlib's templates would take a minute to build with sanitizers, and be far slower without optimisation.
set_source_files_properties(vision/dlib/unpack.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g0;-fno-sanitize=all")
set_source_files_properties(vision/dlib/hog.cpp PROPERTIES COMPILE_OPTIONS "-O2;-g0;-fno-sanitize=all")
# gemmi shifts a name's signed characters, which GCC and Clang define.
set_source_files_properties(scene/molecule/gemmi.cpp scene/molecule/periodic_table.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift-base)

# For benchmarks and the fuzzer, which reach past the public headers.
add_library(firefly-studio-static STATIC EXCLUDE_FROM_ALL)
target_link_libraries(firefly-studio-static PUBLIC firefly-studio-objects)

# The studio calls the core's private functions, so the shared library holds all of the core too.
add_library(firefly-studio SHARED)
add_library(firefly::studio ALIAS firefly-studio)
target_sources(firefly-studio PRIVATE $<TARGET_OBJECTS:firefly-raster> ${core_objects})
target_link_libraries(firefly-studio PRIVATE firefly-studio-objects INTERFACE m)
target_include_directories(firefly-studio INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(firefly-studio PRIVATE ${platform_export_only_api})
set_target_properties(firefly-studio PROPERTIES EXPORT_NAME studio VERSION ${PROJECT_VERSION}
                                                SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS firefly-studio EXPORT firefly LIBRARY COMPONENT program NAMELINK_COMPONENT development)

# tools/key_pictures.py builds and loads this.
add_library(key-renders MODULE EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tools/key_renders.c)
target_link_libraries(key-renders PRIVATE firefly-studio)
