add_library(floplab_kernels STATIC work.cpp catalogue.cpp)
target_link_libraries(floplab_kernels PUBLIC fmt::fmt)
