# The libraries of the studio, as the target firefly-dependencies.

find_package(PkgConfig REQUIRED)
pkg_check_modules(studio_needs REQUIRED IMPORTED_TARGET gobject-2.0>=2.74 jansson>=2.13 libturbojpeg zlib minizip)
pkg_check_modules(vips REQUIRED vips>=8.12) # loaded when needed
# conda-forge's pkg-config files for these two are faulty.
find_library(ASSIMP assimp REQUIRED)
find_library(DRACO draco REQUIRED)
find_library(EMBREE NAMES embree4 embree3 REQUIRED)
find_library(MESHOPTIMIZER meshoptimizer REQUIRED)
find_library(BZIP2 bz2 REQUIRED)
find_library(DLIB dlib REQUIRED)
find_path(DLIB_HEADERS dlib/config.h REQUIRED)
find_path(GEMMI_HEADERS gemmi/model.hpp REQUIRED)
if(NOT EXISTS ${GEMMI_HEADERS}/gemmi/third_party/tao) # Debian packages gemmi's parser apart
    find_path(PEGTL_HEADERS tao/pegtl.hpp REQUIRED)
endif()
string(REGEX REPLACE ".*libembree([34]).*" "\\1" embree_version ${EMBREE})

add_library(firefly-dependencies INTERFACE)
target_include_directories(firefly-dependencies SYSTEM INTERFACE ${vips_INCLUDE_DIRS} ${DLIB_HEADERS} ${GEMMI_HEADERS})
target_compile_definitions(firefly-dependencies INTERFACE FLY_VIPS_LIBRARY="${platform_vips_library}"
                                                          FLY_EMBREE=${embree_version})
target_link_libraries(firefly-dependencies INTERFACE PkgConfig::studio_needs ${ASSIMP} ${DRACO} ${EMBREE}
                                                     ${MESHOPTIMIZER} ${BZIP2} ${CMAKE_DL_LIBS})

# gemmi 0.5 is headers alone. Later ones have a library too.
find_library(GEMMI gemmi_cpp)
if(GEMMI)
    target_link_libraries(firefly-dependencies INTERFACE ${GEMMI})
endif()

# libspng only saves starting libvips for a PNG texture, and conda-forge lacks it.
pkg_check_modules(spng QUIET IMPORTED_TARGET spng)
if(spng_FOUND)
    target_compile_definitions(firefly-dependencies INTERFACE FLY_HAS_SPNG)
    target_link_libraries(firefly-dependencies INTERFACE PkgConfig::spng)
endif()

# libwebp comes with libvips, and reads a WebP texture in half the time without it.
pkg_check_modules(webp QUIET IMPORTED_TARGET libwebp)
if(webp_FOUND)
    target_compile_definitions(firefly-dependencies INTERFACE FLY_HAS_WEBP)
    target_link_libraries(firefly-dependencies INTERFACE PkgConfig::webp)
endif()
