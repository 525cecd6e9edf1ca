# A script that writes the commit of SOURCE into OUTPUT, and leaves that untouched if it is right.
set(commit "$Format:%h$")  # git archive fills this in.
if(commit MATCHES "^\\$")
  set(commit "")
  if(EXISTS "${SOURCE}/.git")
    execute_process(COMMAND git describe --always --dirty --exclude * WORKING_DIRECTORY "${SOURCE}"
      OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(WRITE "${OUTPUT}.new" "${commit}")
file(COPY_FILE "${OUTPUT}.new" "${OUTPUT}" ONLY_IF_DIFFERENT)
