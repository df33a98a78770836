file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(floplab-cli ${sources})
target_link_libraries(floplab-cli PRIVATE floplab_core)

if(FLOPLAB_WINDOW AND TARGET floplab_ui)
  add_executable(floplab desktop.cpp)
  target_link_libraries(floplab PRIVATE floplab_ui)
  add_dependencies(floplab floplab-cli)
endif()
