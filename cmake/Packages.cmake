# CPack makes a .tar.gz and a .deb of each component in Install.cmake.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "MLIR compiler for CKKS homomorphic encryption")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL weft mlir)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE
    OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build/|[.])")

# Both archives unpack into one folder.
set(suffix ${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_FILE_NAME weft-${suffix})
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageFolder.cmake)
set(CPACK_ARCHIVE_WEFT_FILE_NAME weft-${suffix})
set(CPACK_ARCHIVE_MLIR_FILE_NAME weft-mlir-dev-${suffix})

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_WEFT_PACKAGE_NAME weft)
set(CPACK_DEBIAN_WEFT_DESCRIPTION
    "The tools, the runtime library and its headers, and find_package(Weft).")
set(CPACK_DEBIAN_WEFT_PACKAGE_SHLIBDEPS ON)
# Only a C++ program needs these. he-run does not.
set(CPACK_DEBIAN_WEFT_PACKAGE_SUGGESTS "cmake, g++ (>= 4:12), libssl-dev")

set(CPACK_DEBIAN_MLIR_PACKAGE_NAME weft-mlir-dev)
set(CPACK_DEBIAN_MLIR_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_MLIR_DESCRIPTION
    "The dialects and passes as libraries, and find_package(WeftMLIR).")
string(JOIN ", " CPACK_DEBIAN_MLIR_PACKAGE_DEPENDS "weft (= ${PROJECT_VERSION})"
       libmlir-22-dev mlir-22-tools llvm-22-dev libssl-dev zlib1g-dev
       libzstd-dev)
set(CPACK_DEBIAN_MLIR_PACKAGE_RECOMMENDS "clang-22, cmake, llvm-22-tools")

include(CPack)
