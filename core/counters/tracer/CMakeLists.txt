if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(instruction_set x86)
  find_package(zydis REQUIRED)
  target_link_libraries(floplab_core PRIVATE Zydis::Zydis)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(instruction_set aarch64)
endif()

target_sources(floplab_core PRIVATE tracer_source.cpp)
if(NOT instruction_set)
  target_sources(floplab_core PRIVATE no_tracer.cpp)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${instruction_set}/*.cpp ${instruction_set}/*.S)
list(APPEND sources code_cache.cpp code_map.cpp follower.cpp system_calls.cpp tally.cpp trace.cpp)
target_sources(floplab_core PRIVATE ${sources})
# This code runs between any two instructions of the traced call, which may be inside ThreadSanitizer's
# own run time. Without inlining it would share instrumented copies of templates with the other files.
set_source_files_properties(${sources} TARGET_DIRECTORY floplab_core
                            PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=thread")
