cmake_minimum_required(VERSION 3.16)
project(perturbine_examples C CXX)

find_package(perturbine 0.1 REQUIRED)
set(LIBRARY perturbine::perturbine CACHE STRING "perturbine::perturbine, perturbine::static or PkgConfig::static")
if(LIBRARY STREQUAL "PkgConfig::static")
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(static REQUIRED IMPORTED_TARGET perturbine-static)
endif()

add_executable(rank rank.c)
target_link_libraries(rank PRIVATE ${LIBRARY})

add_executable(hierarchy hierarchy.cpp)
target_compile_features(hierarchy PRIVATE cxx_std_17)
target_link_libraries(hierarchy PRIVATE ${LIBRARY})
