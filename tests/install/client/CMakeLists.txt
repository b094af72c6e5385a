# An application's build. check.sh puts the README's example beside it.
cmake_minimum_required(VERSION 3.21)
project(Client LANGUAGES C)
find_package(Tenon 1 REQUIRED)
add_executable(example example.c)
target_link_libraries(example PRIVATE Tenon::tenon)
