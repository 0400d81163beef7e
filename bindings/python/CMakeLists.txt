# The library alone, for build_hook.py. As part of another project, Yoke needs less.
cmake_minimum_required(VERSION 3.21)
project(pyyoke LANGUAGES C)
add_subdirectory(../.. yoke)
