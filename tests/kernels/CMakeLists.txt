# Without a CPU or a tracer for some code, its instructions are counted as they trap.
file(GLOB trap_counter trap_counter_${CMAKE_SYSTEM_PROCESSOR}.cpp)
floplab_add_tests(kernels ${trap_counter})
if(trap_counter)
  target_compile_definitions(kernels_tests PRIVATE FLOPLAB_COUNTS_BY_TRAPS)
endif()
