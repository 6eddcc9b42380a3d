cmake_minimum_required(VERSION 3.16)
project(migrate LANGUAGES CXX)

find_package(holdfast 1 REQUIRED)
add_executable(migrate migrate.cpp)
target_link_libraries(migrate PRIVATE holdfast::holdfast)
