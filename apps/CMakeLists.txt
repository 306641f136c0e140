# What the command line and the viewer share: options, and what they ask for.
# src/ is not on their include path, and the studio is linked as any client links it.
add_library(firefly-options STATIC
    cli/drafts.c cli/effects.c cli/inputs.c cli/options.c cli/outputs.c cli/parse.c cli/placeholders.c cli/plan.c
    cli/publish.c cli/terminal.c cli/units.c)
pkg_check_modules(apps_need REQUIRED IMPORTED_TARGET glib-2.0>=2.74 jansson>=2.13)
target_include_directories(firefly-options PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(firefly-options PUBLIC firefly::studio PkgConfig::apps_need)

# Installed programs find the library relative to themselves, under any prefix.
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(APPEND CMAKE_INSTALL_RPATH ${platform_origin}/${to_libraries})

add_executable(firefly-cli
    cli/batch.c cli/frame_sink.c cli/goals.c cli/help.c cli/job.c cli/main.c cli/model.c cli/photo.c
    cli/photometry.c cli/plot.c cli/report.c cli/stage.c cli/worker.c)
target_link_libraries(firefly-cli PRIVATE firefly-options)
set_target_properties(firefly-cli PROPERTIES OUTPUT_NAME firefly)

if(FIREFLY_VIEWER)
    pkg_check_modules(adwaita REQUIRED IMPORTED_TARGET GLOBAL libadwaita-1>=1.2 gtk4>=4.8)
    add_executable(firefly-view
        viewer/actions.c viewer/apply_design.c viewer/blocks.c viewer/camera.c viewer/command.c viewer/controls.c
        viewer/design.c viewer/dial.c viewer/editor.c viewer/engine.c viewer/events.c viewer/export.c viewer/figure.c
        viewer/final.c viewer/frame.c viewer/goals.c viewer/lighting.c viewer/lights.c viewer/local_lights.c
        viewer/main.c viewer/model_controls.c viewer/options.c viewer/part_controls.c viewer/parts.c viewer/photo.c
        viewer/picker.c viewer/report.c viewer/request.c viewer/state.c viewer/subject.c viewer/thumbnails.c
        viewer/tree.c viewer/viewport.c viewer/widgets.c viewer/window.c)
    target_compile_definitions(firefly-view PRIVATE GDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8
                                                    ADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2)
    target_link_libraries(firefly-view PRIVATE firefly-options PkgConfig::adwaita)
endif()

# The manual page and the shells' completions, from the table of options.
add_executable(firefly-manual cli/manual.c)
target_link_libraries(firefly-manual PRIVATE firefly-options)
set(manuals firefly.1 firefly.bash _firefly firefly.fish)
add_custom_command(OUTPUT ${manuals} COMMAND firefly-manual DEPENDS firefly-manual)
add_custom_target(firefly-manuals ALL DEPENDS ${manuals})

set(made ${CMAKE_CURRENT_BINARY_DIR})
install(TARGETS firefly-cli COMPONENT program)
install(FILES ${made}/firefly.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/firefly.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME firefly)
install(FILES ${made}/_firefly DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${made}/firefly.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
if(FIREFLY_VIEWER)
    install(TARGETS firefly-view)
endif()
