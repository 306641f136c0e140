# The OpenGL renderer. It needs only the core and libepoxy, so that its benchmark builds on a bare machine.

find_package(PkgConfig REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)

file(GLOB shaders shaders/*.glsl)
set(embedded "")
foreach(shader ${shaders} ${PROJECT_SOURCE_DIR}/src/core/shading/appearance.h
        ${PROJECT_SOURCE_DIR}/src/core/shading/local_model.h ${PROJECT_SOURCE_DIR}/src/core/shading/surround_formulas.h)
    get_filename_component(name ${shader} NAME)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${shader} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    string(APPEND embedded "static const char ${name}[] = {${bytes}0};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shader})
endforeach()
file(CONFIGURE OUTPUT shaders.h CONTENT "${embedded}")

add_library(firefly-raster STATIC batch.c canvas.c helpers.c local_lights.c meshes.c programs.c shadows.c gbuffer.c
            surround.c ${platform_folder}/gl_context.c)
target_include_directories(firefly-raster PUBLIC ${PROJECT_SOURCE_DIR}/src PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(firefly-raster PUBLIC firefly PkgConfig::epoxy ${platform_gl_library})

if(FIREFLY_RASTER OR FIREFLY_TESTS)
    add_executable(firefly-bench-raster ${PROJECT_SOURCE_DIR}/bench/raster.c)
    target_link_libraries(firefly-bench-raster PRIVATE firefly-raster)
endif()
