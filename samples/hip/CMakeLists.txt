set(KPACK_HIP_TARGETS "gfx908;gfx90a;gfx1030" CACHE STRING "The HIP sample's architectures")
set(rocm HINTS ENV ROCM_PATH /opt/rocm)
find_program(KPACK_HIPCC hipcc ${rocm} PATH_SUFFIXES bin)
find_library(KPACK_HIP_RUNTIME amdhip64 ${rocm} PATH_SUFFIXES lib)
find_path(KPACK_HIP_INCLUDE hip/hip_runtime_api.h ${rocm} PATH_SUFFIXES include)
if(NOT (KPACK_HIPCC AND KPACK_HIP_RUNTIME AND KPACK_HIP_INCLUDE))
  message(NOTICE "The HIP sample is not built: hipcc or libamdhip64 was not found")
  return()
endif()

# CMake's own HIP language does not find Debian's ROCm, so hipcc is called by hand.
list(TRANSFORM KPACK_HIP_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE architectures)
set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/../gpu/kernels)
add_custom_command(OUTPUT kernels.o DEPENDS ${kernels}.cu ${kernels}.hpp
  COMMAND ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${KPACK_HIPCC} ${architectures} -O2 -fPIC
          -I${CMAKE_CURRENT_SOURCE_DIR}/.. -c ${kernels}.cu -o kernels.o)

sample_test(hip kernels_test device.cpp kernels.o $<TARGET_OBJECTS:sample_gpu_tests>)
target_compile_definitions(sample_hip_kernels_test PRIVATE __HIP_PLATFORM_AMD__)
target_include_directories(sample_hip_kernels_test SYSTEM PRIVATE ${KPACK_HIP_INCLUDE})
target_link_libraries(sample_hip_kernels_test PRIVATE ${KPACK_HIP_RUNTIME})
