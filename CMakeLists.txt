cmake_minimum_required(VERSION 3.18)
project(gridmcmc LANGUAGES CXX)

option(GRIDMCMC_WERROR "Treat compiler warnings as errors" OFF)
set(GRIDMCMC_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
# The scene model is generic over the board, and is compiled once for each width.
foreach(part scene/* bindings/scene)
  file(GLOB generic CONFIGURE_DEPENDS cpp/${part}.cpp)
  list(REMOVE_ITEM sources ${generic})
  list(JOIN generic "\"\n#include \"" includes)
  get_filename_component(folder ${part} DIRECTORY)
  foreach(side 8 16 32)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/${folder}${side}/${folder}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT
         "#define SCENE scene${side}\n#define SCENE_SIDE ${side}\n#include \"${includes}\"\n")
    list(APPEND sources ${unit})
  endforeach()
endforeach()
pybind11_add_module(_core NO_EXTRAS ${sources})
target_include_directories(_core PRIVATE cpp)
target_link_libraries(_core PRIVATE Threads::Threads)

# Without fused multiply-adds every SIMD path rounds alike, so a seed gives one result on all.
if(MSVC)
  target_compile_options(_core PRIVATE /W2 /fp:precise /permissive- /bigobj
                                       $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
  target_compile_definitions(_core PRIVATE _CRT_SECURE_NO_WARNINGS NOMINMAX)
else()
  target_compile_options(_core PRIVATE -Wall -Wextra -ffp-contract=off)
endif()

# Reading the headers is most of the time for a small file, so each folder is compiled as one.
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(group ${folder} NAME)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
# g++ then takes the included sources for headers, and warns of their private types.
target_compile_options(_core PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

if(GRIDMCMC_WERROR)
  target_compile_options(_core PRIVATE $<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
endif()
if(GRIDMCMC_SANITIZE)
  target_compile_options(_core PRIVATE -fsanitize=${GRIDMCMC_SANITIZE} -fno-sanitize-recover=all -g1)
  target_link_options(_core PRIVATE -fsanitize=${GRIDMCMC_SANITIZE})
endif()

install(TARGETS _core LIBRARY DESTINATION gridmcmc)
