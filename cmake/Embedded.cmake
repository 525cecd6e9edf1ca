# Makes the files that packer/cli/embedded.S includes, and lists them in `embedded`.
include(${PROJECT_SOURCE_DIR}/cmake/OtherCpu.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Notices.cmake)
set(embedded "")

function(kpack_embed_file name source)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}.bin)
  add_custom_command(OUTPUT ${copy} DEPENDS ${source} ${ARGN} COMMAND ${CMAKE_COMMAND} -E copy ${source} ${copy})
  set(embedded ${embedded} ${copy} PARENT_SCOPE)
endfunction()

function(kpack_embed_text name content)
  file(CONFIGURE OUTPUT ${name}.txt CONTENT "@content@" @ONLY)
  kpack_embed_file(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt)
  set(embedded ${embedded} PARENT_SCOPE)
endfunction()

file(CONFIGURE OUTPUT nothing CONTENT "")
foreach(part ${KPACK_PARTS})
  kpack_embed_file(own_${part} ${PROJECT_BINARY_DIR}/parts/${part} kpack_parts)
  if(TARGET kpack_other_parts)
    kpack_embed_file(other_${part} ${other_parts_folder}/${part} kpack_other_parts)
  else()
    kpack_embed_file(other_${part} ${CMAKE_CURRENT_BINARY_DIR}/nothing)
  endif()
endforeach()
kpack_embed_text(launcher_notices "${launcher_notices}")
kpack_embed_text(packer_notices "${packer_notices}")

set(commit ${CMAKE_CURRENT_BINARY_DIR}/commit.txt)
add_custom_target(kpack_commit BYPRODUCTS ${commit} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit} -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
kpack_embed_file(commit ${commit} kpack_commit)

# Our Python code is a zip file, which Python can run: the survey, and in target/ what bundles carry.
file(GLOB of_survey CONFIGURE_DEPENDS sources/pytest/kpack_survey/*.py)
file(GLOB of_target CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/launcher/python/*.py)
add_custom_command(OUTPUT python.bin DEPENDS sources/pytest/__main__.py ${of_survey} ${of_target}
  COMMAND ${CMAKE_COMMAND} -E rm -rf zip
  COMMAND ${CMAKE_COMMAND} -E make_directory zip/kpack_survey zip/target
  COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/sources/pytest/__main__.py zip
  COMMAND ${CMAKE_COMMAND} -E copy ${of_survey} zip/kpack_survey
  COMMAND ${CMAKE_COMMAND} -E copy ${of_target} zip/target
  COMMAND ${CMAKE_COMMAND} -E chdir zip
          ${CMAKE_COMMAND} -E tar cf ../python.bin --format=zip __main__.py kpack_survey target)
list(APPEND embedded ${CMAKE_CURRENT_BINARY_DIR}/python.bin)
