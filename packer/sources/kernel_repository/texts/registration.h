// Written by kpack. A kernel's binding uses these macros to register its operators.
//
// TORCH_EXTENSION_NAME is itself a macro, and PyTorch's macros would paste that word and not its
// value. Passing an argument through one more macro replaces the argument with its value first.
#pragma once

#include <Python.h>

#define TORCH_LIBRARY_EXPAND(...) TORCH_LIBRARY(__VA_ARGS__)
#define TORCH_LIBRARY_IMPL_EXPAND(...) TORCH_LIBRARY_IMPL(__VA_ARGS__)
#define STABLE_TORCH_LIBRARY_EXPAND(...) STABLE_TORCH_LIBRARY(__VA_ARGS__)
#define STABLE_TORCH_LIBRARY_IMPL_EXPAND(...) STABLE_TORCH_LIBRARY_IMPL(__VA_ARGS__)

// Defines an empty Python module. Importing the module loads the library, which registers the
// operators.
#define REGISTER_EXTENSION(name) KPACK_DEFINE_MODULE(name)
#define KPACK_DEFINE_MODULE(name)                  \
  PyMODINIT_FUNC PyInit_##name() {                 \
    static PyModuleDef definition = [] {           \
      PyModuleDef empty = {PyModuleDef_HEAD_INIT}; \
      empty.m_name = #name;                        \
      return empty;                                \
    }();                                           \
    return PyModule_Create(&definition);           \
  }

// A binding may expect these two as well.
#define KPACK_PASTE(left, right) left##right
#define KPACK_QUOTE(word) #word
#ifndef CONCAT
#define CONCAT(left, right) KPACK_PASTE(left, right)
#endif
#ifndef STRINGIFY
#define STRINGIFY(word) KPACK_QUOTE(word)
#endif
