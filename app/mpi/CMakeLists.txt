# The only code that links MPI. It stands at the same place relative to floplab-cli, built or installed.
add_library(floplab-mpi MODULE ranks.cpp)
target_link_libraries(floplab-mpi PRIVATE MPI::MPI_C)
target_compile_definitions(floplab-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
set_target_properties(floplab-mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/floplab)
add_dependencies(floplab-cli floplab-mpi)
