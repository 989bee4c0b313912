cmake_minimum_required(VERSION 3.16)
project(perturbine_examples C CXX)

find_package(perturbine 0.1 REQUIRED)
set(LIBRARY perturbine::perturbine CACHE STRING "perturbine::perturbine or perturbine::static")

add_executable(rank rank.c)
target_link_libraries(rank PRIVATE ${LIBRARY})

add_executable(hierarchy hierarchy.cpp)
target_compile_features(hierarchy PRIVATE cxx_std_17)
target_link_libraries(hierarchy PRIVATE ${LIBRARY})
