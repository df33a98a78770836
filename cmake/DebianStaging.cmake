# CPack runs this on the staged files. Its own search for dependencies would read the MPI module too, and so
# make MPI a requirement; this reads only the programs.
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  set(stage ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr)
  file(GLOB programs ${stage}/bin/*)
  # dpkg-shlibdeps insists on this file.
  file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "")
  execute_process(COMMAND dpkg-shlibdeps -O --warnings=0 ${programs}
                  WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY}
                  OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "shlibs:Depends=" "" libraries "${libraries}")
  string(TOUPPER CPACK_DEBIAN_${component}_PACKAGE_DEPENDS depends)
  list(APPEND ${depends} "${libraries}")
  list(JOIN ${depends} ", " ${depends})

  file(GLOB pages ${stage}/share/man/man1/*.1)
  execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
