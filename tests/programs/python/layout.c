// Prints what CPython's own headers say of each member of furrow::python::Layout, in its order.
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#define IS(name, value) printf(#name " %zu\n", (size_t)(value))
#define AT(name, type, member) IS(name, offsetof(type, member))

static void threads(void) {
  AT(runtime.interpreters, _PyRuntimeState, interpreters.head);
  AT(interpreter.next, PyInterpreterState, next);
#if PY_MINOR_VERSION >= 11
  AT(interpreter.threads, PyInterpreterState, threads.head);
#else
  AT(interpreter.threads, PyInterpreterState, tstate_head);
#endif
  AT(interpreter.collecting, PyInterpreterState, gc.collecting);
  AT(thread.next, PyThreadState, next);
  AT(thread.pthread, PyThreadState, thread_id);
#if PY_MINOR_VERSION >= 13
  AT(thread.frame, PyThreadState, current_frame);
#elif PY_MINOR_VERSION >= 11
  IS(thread.frame, 0);
#else
  AT(thread.frame, PyThreadState, frame);
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
  AT(thread.cframe, PyThreadState, cframe);
  AT(cframe.frame, _PyCFrame, current_frame);
  AT(cframe.previous, _PyCFrame, previous);
#elif PY_MINOR_VERSION == 10
  AT(thread.cframe, PyThreadState, cframe);
  IS(cframe.frame, 0);
  AT(cframe.previous, CFrame, previous);
#else
  IS(thread.cframe, 0), IS(cframe.frame, 0), IS(cframe.previous, 0);
#endif
}

static void frames(void) {
#if PY_MINOR_VERSION >= 11
  AT(frame.previous, _PyInterpreterFrame, previous);
#if PY_MINOR_VERSION >= 13
  AT(frame.code, _PyInterpreterFrame, f_executable);
  AT(frame.instruction, _PyInterpreterFrame, instr_ptr);
#else
  AT(frame.code, _PyInterpreterFrame, f_code);
  AT(frame.instruction, _PyInterpreterFrame, prev_instr);
#endif
#if PY_MINOR_VERSION == 11
  AT(frame.entry, _PyInterpreterFrame, is_entry);
#else
  AT(frame.entry, _PyInterpreterFrame, owner);
#endif
#if PY_MINOR_VERSION <= 13
  AT(frame.stack_top, _PyInterpreterFrame, stacktop);
#else
  IS(frame.stack_top, 0);
#endif
  IS(frame.globals, 0);
#else
  AT(frame.previous, PyFrameObject, f_back);
  AT(frame.code, PyFrameObject, f_code);
  AT(frame.instruction, PyFrameObject, f_lasti);
  IS(frame.entry, 0), IS(frame.stack_top, 0);
  AT(frame.globals, PyFrameObject, f_globals);
#endif
#if PY_MINOR_VERSION >= 14 && defined Py_GIL_DISABLED
  AT(frame.copy, _PyInterpreterFrame, tlbc_index);
#else
  IS(frame.copy, 0);
#endif
}

static void code(void) {
  AT(code.flags, PyCodeObject, co_flags);
  AT(code.first_line, PyCodeObject, co_firstlineno);
  AT(code.file, PyCodeObject, co_filename);
#if PY_MINOR_VERSION >= 11
  AT(code.name, PyCodeObject, co_qualname);
  AT(code.bytecode, PyCodeObject, co_code_adaptive);
#else
  AT(code.name, PyCodeObject, co_name);
  AT(code.bytecode, PyCodeObject, co_code);
#endif
#if PY_MINOR_VERSION >= 10
  AT(code.lines, PyCodeObject, co_linetable);
#else
  AT(code.lines, PyCodeObject, co_lnotab);
#endif
#if PY_MINOR_VERSION >= 12
  AT(code.version, PyCodeObject, co_version);
#else
  IS(code.version, 0);
#endif
#if PY_MINOR_VERSION >= 14 && defined Py_GIL_DISABLED
  AT(code.copies, PyCodeObject, co_tlbc);
#else
  IS(code.copies, 0);
#endif
}

static void objects(void) {
  PyASCIIObject text = {.state.kind = 1};
  unsigned state;
  memcpy(&state, &text.state, sizeof state);
  AT(object.type, PyObject, ob_type);
  AT(object.size, PyVarObject, ob_size);
  AT(object.type_name, PyTypeObject, tp_name);
  AT(object.bytes, PyBytesObject, ob_sval);
  AT(text.state, PyASCIIObject, state);
  IS(text.kind_bit, __builtin_ctz(state));
  IS(text.ascii, sizeof(PyASCIIObject));
  IS(text.compact, sizeof(PyCompactUnicodeObject));
}

static void naming(void) {
#if PY_MINOR_VERSION < 11
  AT(naming.constants, PyCodeObject, co_consts);
  AT(naming.function_code, PyFunctionObject, func_code);
  AT(naming.function_closure, PyFunctionObject, func_closure);
  AT(naming.function_name, PyFunctionObject, func_qualname);
  AT(naming.type_flags, PyTypeObject, tp_flags);
  AT(naming.type_dict, PyTypeObject, tp_dict);
  AT(naming.dict_keys, PyDictObject, ma_keys);
#else
  for (int each = 0; each < 7; ++each) IS(naming, 0);
#endif
}

int main(void) {
  threads(), frames(), code(), objects(), naming();
  IS(minor, PY_MINOR_VERSION);
}
