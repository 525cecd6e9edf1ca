# Builds the launcher and the loader's parts for the other CPU, if there are a compiler and libraries
# for it. It then defines the target kpack_other_parts, and other_parts_folder.
set(triplet ${KPACK_OTHER_CPU}-linux-gnu)
find_program(KPACK_CROSS_CXX ${triplet}-g++)
find_program(KPACK_CROSS_CC ${triplet}-gcc)
set(missing "")
if(NOT KPACK_CROSS_CXX OR NOT KPACK_CROSS_CC)
  set(missing ${triplet}-g++)
endif()
set(libraries "")
foreach(name archive dw elf expat lzma pugixml xxhash zlib zstd)
  string(REPLACE zlib z file ${name})
  set(path ${KPACK_CROSS_ROOT}/usr/lib/${triplet}/lib${file}.a)
  list(APPEND libraries -DKPACK_${name}_LIBRARY=${path})
  if(NOT EXISTS ${path})
    list(APPEND missing ${path})
  endif()
endforeach()
if(missing)
  list(GET missing 0 first)
  message(NOTICE "This kpack will not pack for ${KPACK_OTHER_CPU}: there is no ${first}. See scripts/add-cross.")
  return()
endif()

include(ExternalProject)
set(other_parts_folder ${PROJECT_BINARY_DIR}/${KPACK_OTHER_CPU}/parts)
list(TRANSFORM KPACK_PARTS PREPEND ${other_parts_folder}/ OUTPUT_VARIABLE products)
ExternalProject_Add(kpack_other_parts
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${PROJECT_BINARY_DIR}/${KPACK_OTHER_CPU}
  # The flags in the environment are for this machine.
  CMAKE_ARGS --log-level=NOTICE --no-warn-unused-cli -DKPACK_LAUNCHER_ONLY=ON -DKPACK_WERROR=${KPACK_WERROR} ${libraries}
             -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=${KPACK_OTHER_CPU}
             -DCMAKE_C_COMPILER=${KPACK_CROSS_CC} -DCMAKE_CXX_COMPILER=${KPACK_CROSS_CXX}
             -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
             -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS= -DCMAKE_EXE_LINKER_FLAGS= -DCMAKE_MODULE_LINKER_FLAGS=
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${products}
  INSTALL_COMMAND "")
