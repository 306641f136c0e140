# Headers, find_package, pkg-config and the .deb.

include(CMakePackageConfigHelpers)

install(DIRECTORY include/firefly TYPE INCLUDE PATTERN studio EXCLUDE)
if(FIREFLY_STUDIO)
    install(DIRECTORY include/firefly/studio DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/firefly)
endif()
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/firefly)
install(EXPORT firefly NAMESPACE firefly:: FILE firefly-targets.cmake DESTINATION ${config_folder})
file(CONFIGURE OUTPUT firefly-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/firefly-targets.cmake)
]])
write_basic_package_version_file(firefly-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/firefly-config.cmake ${PROJECT_BINARY_DIR}/firefly-config-version.cmake
        DESTINATION ${config_folder})

# Relative to itself, so that it holds under any --prefix.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(install_pkg_config name description)
    file(CONFIGURE OUTPUT ${name}.pc @ONLY CONTENT [[
Name: @name@
Description: @description@
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@to_headers@
Libs: -L${pcfiledir}/.. -l@name@ -lm
Libs.private: -pthread
]])
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install_pkg_config(firefly ${PROJECT_DESCRIPTION})
if(FIREFLY_STUDIO)
    install_pkg_config(firefly-studio "Firefly's core, with its readers, renderers and exports")
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_PACKAGE_CONTACT "The Firefly project")
    set(CPACK_PACKAGE_DESCRIPTION "A C library, command line and viewer that design still rigs and moving lights.")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # script/package adds the Python package.
    string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS ffmpeg libvips42 libegl1 libgl1-mesa-dri adwaita-icon-theme
           fonts-dejavu-core "python3 (>= 3.10)" python3-numpy python3-pil)
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packages/debian/postinst
                                           ${PROJECT_SOURCE_DIR}/packages/debian/prerm)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS dcm2niix)
    include(CPack)
endif()
