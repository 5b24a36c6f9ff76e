# Each stand-in goes to a folder of its own, laid out as a prefix, under the real library's names.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-O3 -fno-semantic-interposition -fno-math-errno -ffp-contract=off -mavx2 -mfma -flto=auto)
add_link_options(-flto=auto)

add_library(sim_shim SHARED shim.c)
target_link_libraries(sim_shim PRIVATE ${CMAKE_DL_LIBS})

file(GLOB engine_sources CONFIGURE_DEPENDS *.c)
list(FILTER engine_sources EXCLUDE REGEX "/(shim|cuda|cudart|nvml|nvrtc|hip|hiprtc|rocm|opencl)[.]c$")
add_library(sim_engine OBJECT ${engine_sources})
target_compile_definitions(sim_engine PRIVATE SIM_PYTHON="${GPUGAUGE_PYTHON}"
                           SIM_COMPILE_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/compile.py")
target_link_libraries(sim_engine PUBLIC "${jansson}" sim_shim Threads::Threads ${CMAKE_DL_LIBS} m)

function(add_stand_in name)
  cmake_parse_arguments(ARG "" "" "SOURCES;NAMES;INCLUDE;DEFINE;LINK" ${ARGN})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}/lib")
  add_library(simulated_${name} SHARED ${ARG_SOURCES})
  target_include_directories(simulated_${name} SYSTEM PRIVATE ${ARG_INCLUDE})
  target_compile_definitions(simulated_${name} PRIVATE ${ARG_DEFINE})
  target_link_libraries(simulated_${name} PRIVATE ${ARG_LINK})
  # Lazy binding would run on a fiber's small stack.
  target_link_options(simulated_${name} PRIVATE -Wl,-z,now -Wl,-Bsymbolic)
  set_target_properties(simulated_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}")
  file(MAKE_DIRECTORY "${folder}")
  foreach(link IN LISTS ARG_NAMES)
    file(CREATE_LINK libsimulated_${name}.so "${folder}/${link}" SYMBOLIC)
  endforeach()
endfunction()

set(cuda13_include "${cuda_include}")
set(cuda12_include "${GPUGAUGE_TOOLS}/cuda12/targets/x86_64-linux/include")
set(cuda11_include "${cuda12_include}")
set(cuda11_names libcudart.so.11.0 libnvrtc.so.11.2)
set(cuda12_names libcudart.so.12 libnvrtc.so.12)
set(cuda13_names libcudart.so.13 libnvrtc.so.13)
if(EXISTS "${cuda13_include}/nvml.h" AND EXISTS "${cuda12_include}/nvrtc.h")
  # As on a real machine, each runtime loads the one driver library.
  add_stand_in(cuda_driver SOURCES cuda.c nvml.c INCLUDE "${cuda13_include}" LINK sim_engine)
  set_target_properties(simulated_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  foreach(major 11 12 13)
    add_stand_in(cuda${major} SOURCES cudart.c nvrtc.c INCLUDE "${cuda${major}_include}"
                 DEFINE SIM_CUDA_MAJOR=${major} LINK simulated_cuda_driver "${jansson}"
                 NAMES ${cuda${major}_names})
    file(CREATE_LINK ../../cuda_driver/lib/libcuda.so.1
         "${CMAKE_CURRENT_BINARY_DIR}/cuda${major}/lib/libnvidia-ml.so.1" SYMBOLIC)
  endforeach()
endif()
if(EXISTS "${hip_include}/hip/hiprtc.h")
  add_stand_in(hip SOURCES hip.c hiprtc.c rocm.c INCLUDE "${hip_include}" DEFINE __HIP_PLATFORM_AMD__
               LINK sim_engine NAMES libamdhip64.so.6 libhiprtc.so.6)
endif()
find_path(OPENCL_INCLUDE CL/cl.h)
if(OPENCL_INCLUDE)
  add_stand_in(opencl SOURCES opencl.c INCLUDE "${OPENCL_INCLUDE}" LINK sim_engine
               NAMES libOpenCL.so.1
               DEFINE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
endif()
