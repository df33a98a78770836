option(FLOPLAB_FUZZ "Build the libFuzzer program for the parsers (needs clang)" OFF)
if(NOT FLOPLAB_FUZZ)
  return()
endif()

# The parsers are compiled again with coverage. These objects win over the library's own.
set(core ${PROJECT_SOURCE_DIR}/core)
file(GLOB parsers CONFIGURE_DEPENDS ${core}/model/*.cpp ${core}/io/cat_*.cpp ${core}/io/import*.cpp ${core}/io/event_list.cpp
     ${core}/io/record_decode.cpp ${core}/io/run_reader.cpp ${core}/io/line_buffer.cpp ${core}/analysis/spec*.cpp)
add_executable(parsers_fuzz parsers_fuzz.cpp ${parsers})
target_link_libraries(parsers_fuzz PRIVATE floplab_core)
target_include_directories(parsers_fuzz SYSTEM PRIVATE $<TARGET_PROPERTY:floplab_core,INCLUDE_DIRECTORIES>)
target_compile_definitions(parsers_fuzz PRIVATE $<TARGET_PROPERTY:floplab_core,COMPILE_DEFINITIONS>)
target_compile_options(parsers_fuzz PRIVATE -O1 -g1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_options(parsers_fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
