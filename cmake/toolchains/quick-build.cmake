# For CMAKE_PROJECT_INCLUDE: precompiles the standard headers, which are most of an unoptimised build's time.
# A file with flags of its own cannot use them, and that is no cause for a warning.
set(CMAKE_CXX_COMPILE_OPTIONS_INVALID_PCH "")

function(floplab_precompile_headers)
  set(headers algorithm array chrono cmath filesystem functional map memory mutex numeric optional set span
              string thread unordered_map variant vector fmt/core.h)
  list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  foreach(target floplab_core floplab-cli)
    target_precompile_headers(${target} PRIVATE ${headers}
                              "$<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/core/model/run.h>")
  endforeach()
endfunction()
cmake_language(DEFER CALL floplab_precompile_headers)
