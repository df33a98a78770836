# Debian's libsimdjson-dev can be installed for one architecture only. Its header is the same on all, so a
# cross build takes the host's, with the target's run-time library.
if(NOT TARGET simdjson::simdjson)
  add_library(simdjson::simdjson SHARED IMPORTED)
  set_target_properties(simdjson::simdjson PROPERTIES
    IMPORTED_LOCATION /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libsimdjson.so.14
    INTERFACE_COMPILE_DEFINITIONS SIMDJSON_THREADS_ENABLED=1)
endif()
