add_library(firefly-objects OBJECT
    base/arena.c base/error.c base/lab.c base/number.c base/squares.c base/workers.c
    kernels/dispatch.c kernels/shading.c
    surface/gbuffer.c surface/pairs.c surface/palette.c surface/pixel_sets.c surface/relief.c
    surface/point.c surface/raster.c surface/scan.c surface/space.c surface/surface.c
    surface/surroundings.c surface/tiles.c surface/voxels.c
    response/cache.c response/clearance.c response/darkroom.c response/lit_side.c response/response.c
    response/shadows.c
    energy/catalogue.c energy/compile.c energy/evaluate.c energy/goal.c energy/match.c energy/parse.c
    energy/print.c energy/settings.c energy/shorthands.c energy/template.c energy/terms.c
    search/anneal.c search/brief.c search/chain.c search/descent.c search/design.c search/faults.c search/fit.c
    search/judge.c search/layout.c search/meter.c search/polish.c search/result.c
    search/setup.c search/solver.c search/steady.c
    rig/emitters.c rig/path.c rig/place.c rig/rig.c rig/timing.c
    example/balloon.c example/face.c example/grid.c example/illumination.c example/look.c example/mannequin.c
    example/object.c example/pose.c example/print.c example/reading.c example/scene.c example/scout.c example/signs.c
    example/subject.c
    director/blend.c director/courier.c director/cue.c director/director.c director/errand.c director/output.c
    director/snapshot.c director/standpoint.c
    stage/allocate.c stage/angles.c stage/areas.c stage/colors.c stage/figure.c stage/groups.c stage/hang.c
    stage/meter.c stage/mood.c stage/sight.c stage/stage.c
    host/equal.c host/host.c
    session/cast.c session/lighting.c session/session.c session/walls.c session/world.c)
set(parts firefly-objects)

macro(add_kernels lanes name)
    add_library(firefly-kernels-${lanes} OBJECT kernels/kernels.c)
    target_compile_definitions(firefly-kernels-${lanes} PRIVATE FLY_LANES=${lanes} FLY_KERNEL_NAME="${name}")
    target_compile_options(firefly-kernels-${lanes} PRIVATE ${ARGN})
    list(APPEND parts firefly-kernels-${lanes})
endmacro()

add_kernels(4 128-bit "$<$<BOOL:${EMSCRIPTEN}>:-O2;-fno-vectorize;-fno-unroll-loops>") # the rest is built small there
if(NOT EMSCRIPTEN)
    add_kernels(1 scalar)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT EMSCRIPTEN)
    # GCC does not align Windows' stack for wide vectors.
    set(unaligned $<$<AND:$<BOOL:${WIN32}>,$<C_COMPILER_ID:GNU>>:-Wa,-muse-unaligned-vector-move>)
    add_kernels(8 AVX2 -mavx2 ${unaligned})
    add_kernels(16 AVX-512 -mavx512f -mavx512dq ${unaligned})
    target_compile_definitions(firefly-objects PRIVATE FLY_X86_KERNELS)
endif()

set(needs m)
if(FIREFLY_THREADS)
    find_package(Threads REQUIRED)
    target_sources(firefly-objects PRIVATE base/pool.c)
    list(APPEND needs Threads::Threads)
else()
    target_compile_definitions(firefly-objects PRIVATE FLY_NO_THREADS)
endif()

foreach(part ${parts})
    target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${part} PRIVATE FLY_EXPORTS)
    set_target_properties(${part} PROPERTIES C_VISIBILITY_PRESET hidden)
    list(APPEND objects $<TARGET_OBJECTS:${part}>)
endforeach()

function(add_core target kind)
    add_library(${target} ${kind} ${objects})
    add_library(firefly::${target} ALIAS ${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME firefly)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${target} PRIVATE ${needs} INTERFACE m)
    install(TARGETS ${target} EXPORT firefly)
endfunction()

add_core(firefly STATIC)
if(NOT EMSCRIPTEN)
    add_core(firefly-shared SHARED)
    set_target_properties(firefly-shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    target_compile_definitions(firefly-shared INTERFACE FLY_DLL)
endif()
if(MINGW)
    set_target_properties(firefly-shared PROPERTIES PREFIX "")
    target_link_options(firefly-shared PRIVATE -static)
endif()
