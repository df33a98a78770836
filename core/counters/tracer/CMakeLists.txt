target_sources(floplab_core PRIVATE tracer.cpp)
