add_library(firefly STATIC
    base/arena.c base/error.c base/number.c base/squares.c base/workers.c
    kernels/dispatch.c kernels/shading.c
    surface/gbuffer.c surface/pairs.c surface/point.c surface/raster.c surface/scan.c surface/space.c surface/surface.c
    surface/surroundings.c surface/tiles.c surface/voxels.c
    response/cache.c response/clearance.c response/darkroom.c response/response.c response/shadows.c
    energy/catalogue.c energy/compile.c energy/evaluate.c energy/goal.c energy/match.c energy/parse.c
    energy/print.c energy/settings.c energy/terms.c
    search/anneal.c search/brief.c search/chain.c search/descent.c search/design.c search/faults.c search/follow.c
    search/judge.c search/layout.c search/meter.c search/polish.c search/setup.c search/solver.c
    rig/emitters.c rig/path.c rig/place.c rig/rig.c rig/timing.c
    example/face.c example/grid.c example/illumination.c example/look.c example/mannequin.c example/object.c
    example/pose.c example/print.c example/reading.c example/scene.c example/scout.c example/subject.c
    director/blend.c director/courier.c director/cue.c director/director.c director/errand.c director/output.c
    director/snapshot.c director/standpoint.c
    stage/allocate.c stage/angles.c stage/areas.c stage/colors.c stage/figure.c stage/groups.c stage/hang.c
    stage/meter.c stage/mood.c stage/sight.c stage/stage.c)
add_library(firefly::firefly ALIAS firefly)
target_include_directories(firefly PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(firefly PUBLIC m)

if(FIREFLY_THREADS)
    find_package(Threads REQUIRED)
    target_sources(firefly PRIVATE base/pool.c)
    target_link_libraries(firefly PUBLIC Threads::Threads)
else()
    target_compile_definitions(firefly PRIVATE FLY_NO_THREADS)
endif()

function(add_kernels lanes name)
    add_library(firefly_kernels_${lanes} OBJECT kernels/kernels.c)
    target_include_directories(firefly_kernels_${lanes} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(firefly_kernels_${lanes} PRIVATE FLY_LANES=${lanes} FLY_KERNEL_NAME="${name}")
    target_compile_options(firefly_kernels_${lanes} PRIVATE ${ARGN})
    target_sources(firefly PRIVATE $<TARGET_OBJECTS:firefly_kernels_${lanes}>)
endfunction()

add_kernels(1 scalar)
add_kernels(4 128-bit)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT EMSCRIPTEN)
    add_kernels(8 AVX2 -mavx2)
    add_kernels(16 AVX-512 -mavx512f -mavx512dq)
    target_compile_definitions(firefly PRIVATE FLY_X86_KERNELS)
endif()
