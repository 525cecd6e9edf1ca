if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(KPACK_CPU aarch64)
  set(KPACK_OTHER_CPU x86_64)
  add_link_options(LINKER:-z,max-page-size=65536)  # Grace and RHEL have pages of 64 KiB.
  add_compile_options(-fsigned-char)  # As on x86-64, where the tests run.
else()
  set(KPACK_CPU x86_64)
  set(KPACK_OTHER_CPU aarch64)
endif()

add_library(kpack_warnings INTERFACE)
set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # GCC's -Wconversion does not include the first. The second comes from within libstdc++ 12.
  list(APPEND warnings -Wno-sign-conversion -Wno-deprecated-declarations)
endif()
if(KPACK_WERROR)
  list(APPEND warnings -Werror)
endif()
target_compile_options(kpack_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

add_library(kpack_options INTERFACE)
target_link_libraries(kpack_options INTERFACE kpack_warnings)
target_include_directories(kpack_options INTERFACE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_options(kpack_options INTERFACE -ffunction-sections -fdata-sections)
target_compile_definitions(kpack_options INTERFACE KPACK_VERSION="${PROJECT_VERSION}")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT KPACK_SANITIZE)  # It makes the launcher smaller.
  target_compile_options(kpack_options INTERFACE $<$<CONFIG:Release>:-flto=auto>)
  target_link_options(kpack_options INTERFACE $<$<CONFIG:Release>:-flto=auto>)
endif()
if(KPACK_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  target_compile_options(kpack_options INTERFACE ${sanitizers} -g1 -D_GLIBCXX_ASSERTIONS)
  target_link_options(kpack_options INTERFACE ${sanitizers})
endif()

# kpack_library(NAME [FOLDERS folder...] USES target...) makes the static library kpack_NAME from
# every .cpp file below the folders, by default the current one. A new file needs no line here.
function(kpack_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES")
  if(NOT arg_FOLDERS)
    set(arg_FOLDERS .)
  endif()
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(kpack_${name} STATIC ${sources})
  target_link_libraries(kpack_${name} PUBLIC kpack_options ${arg_USES})
  set_target_properties(kpack_${name} PROPERTIES PREFIX "")  # libkpack is a library of ROCm.
endfunction()

# Links a program statically. The linker warns where static glibc would need shared libraries at
# run time (dlopen, getpwuid, getaddrinfo), so its warnings count too.
function(kpack_link_static target)
  target_link_options(${target} PRIVATE -static LINKER:--gc-sections
    $<$<CONFIG:Release>:-s> $<$<BOOL:${KPACK_WERROR}>:LINKER:--fatal-warnings>)
endfunction()

# Keeps out of a static program the parts of libdw that stacks do not need: other CPUs, disassemblers,
# compressors, and readers of whole files in gzip or bzip2. A call to one aborts, which ends only
# the unwinder's own process.
function(kpack_trim_libdw target)
  set(cpus alpha arm bpf csky i386 ia64 m68k ppc ppc64 riscv s390 sh sparc ${KPACK_OTHER_CPU})
  list(TRANSFORM cpus APPEND _init)
  foreach(symbol ${cpus} x86_64_disasm deflate deflateEnd deflateInit_ gzclose gzdirect gzdopen gzerror gzread
                 BZ2_bzDecompress BZ2_bzDecompressEnd BZ2_bzDecompressInit)
    target_link_options(${target} PRIVATE LINKER:--defsym=${symbol}=abort)
  endforeach()
endfunction()

# Keeps out of a static program the decoders for zstd's formats from before 2016, which no bundle has.
function(kpack_trim_zstd target)
  foreach(version 05 06 07)
    foreach(name createDCtx decompressContinue decompressInitDictionary freeDCtx)
      target_link_options(${target} PRIVATE LINKER:--defsym=ZBUFFv${version}_${name}=abort)
    endforeach()
    foreach(name createDCtx decompress_usingDict findFrameSizeInfoLegacy freeDCtx getFrameParams)
      target_link_options(${target} PRIVATE LINKER:--defsym=ZSTDv${version}_${name}=abort)
    endforeach()
  endforeach()
endfunction()
