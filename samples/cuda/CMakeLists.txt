set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "The CUDA samples' architectures")
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(NOTICE "The CUDA samples are not built: no working nvcc was found")
  unset(CMAKE_CUDA_COMPILER CACHE)  # So that it is looked for again.
  return()
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(sample_cuda STATIC device.cpp ../gpu/kernels.cu)
target_link_libraries(sample_cuda PUBLIC sample_reference CUDA::cudart)
set_target_properties(sample_cuda PROPERTIES CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)

sample_test(cuda kernels_test $<TARGET_OBJECTS:sample_gpu_tests>)
sample_test(cuda fatbin_test fatbin_test.cpp)
target_link_libraries(sample_cuda_kernels_test PRIVATE sample_cuda)
target_link_libraries(sample_cuda_fatbin_test PRIVATE sample_cuda ${CMAKE_DL_LIBS})

# The pytest sample, with the program that it drives, goes into build/samples/pytest.
add_executable(sample_transpose ../pytest/transpose.cpp)
target_link_libraries(sample_transpose PRIVATE sample_cuda)
set_target_properties(sample_transpose PROPERTIES
  OUTPUT_NAME transpose RUNTIME_OUTPUT_DIRECTORY ${tests_folder}/../pytest)
foreach(name conftest.py pytest.ini test_transpose.py)
  configure_file(../pytest/${name} ${tests_folder}/../pytest/${name} COPYONLY)
endforeach()

# A kernel in a file of its own, for --kernels. The driver compiles its PTX for any newer GPU.
add_custom_command(OUTPUT ${kernels_folder}/scale.fatbin DEPENDS scale.cu
  COMMAND ${CMAKE_CUDA_COMPILER} -fatbin -o ${kernels_folder}/scale.fatbin
          -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80
          -gencode arch=compute_90,code=sm_90 -gencode arch=compute_90,code=compute_90
          ${CMAKE_CURRENT_SOURCE_DIR}/scale.cu)
add_custom_target(sample_fatbin ALL DEPENDS ${kernels_folder}/scale.fatbin)

if(TARGET CUDA::cublas)
  sample_test(cublas gemm_test gemm_test.cpp)
  target_link_libraries(sample_cublas_gemm_test PRIVATE sample_cuda CUDA::cublas)
endif()

if(TARGET CUDA::nvrtc)
  sample_test(nvrtc nvrtc_test nvrtc_test.cpp)
  target_link_libraries(sample_nvrtc_nvrtc_test PRIVATE sample_cuda CUDA::nvrtc ${CMAKE_DL_LIBS})
endif()

# cudnn_graph.h came with cuDNN 9.
find_path(KPACK_CUDNN_INCLUDE cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(KPACK_CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
if(KPACK_CUDNN_INCLUDE AND KPACK_CUDNN_LIBRARY)
  sample_test(cudnn cudnn_test cudnn_test.cpp)
  target_include_directories(sample_cudnn_cudnn_test SYSTEM PRIVATE ${KPACK_CUDNN_INCLUDE})
  target_link_libraries(sample_cudnn_cudnn_test PRIVATE sample_cuda ${KPACK_CUDNN_LIBRARY} ${CMAKE_DL_LIBS})
endif()
