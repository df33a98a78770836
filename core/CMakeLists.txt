find_package(PAPI REQUIRED)
find_package(TBB REQUIRED)
find_package(simdjson REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp counters/papi/*.cpp counters/raw/*.cpp io/*/*.cpp foreign/*/*.cpp)
add_library(floplab_core STATIC ${sources})
target_link_libraries(floplab_core
  PUBLIC floplab_kernels
  PRIVATE PAPI::PAPI TBB::tbb simdjson::simdjson Eigen3::Eigen PkgConfig::hwloc ${CSV_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_definitions(floplab_core PUBLIC FLOPLAB_VERSION="${PROJECT_VERSION}")
if(FLOPLAB_SANITIZE MATCHES "thread")
  set_property(SOURCE system/parallel.cpp PROPERTY COMPILE_OPTIONS -O2 -fno-sanitize=thread -DFLOPLAB_THREAD_SANITIZER)
endif()
add_subdirectory(counters/tracer)
