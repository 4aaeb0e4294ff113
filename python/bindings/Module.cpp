// The extension module `weft._core`. It mirrors weft/Runtime.h and
// weft/Compiler.h, and only the package `weft` uses it.

#include "Bindings.h"
#include "weft/detail/support/Parallel.h"

namespace weft::python {

/// One line for each error, and for each of its notes.
static std::string describe(const SourceError &error) {
  std::string text = error.diagnostics.empty() ? error.what() : "";
  for (const CompileDiagnostic &diagnostic : error.diagnostics) {
    text += text.empty() ? "" : "\n";
    text += SourceError({diagnostic}).what();
    for (const CompileDiagnostic::Note &note : diagnostic.notes)
      text += "\n  note: " + note.message;
  }
  return text;
}

static void translate(const std::exception_ptr &exception, void *type) {
  auto raise = [&](std::string_view message) {
    PyErr_SetObject(static_cast<PyObject *>(type), toText(message).ptr());
  };
  try {
    std::rethrow_exception(exception);
  } catch (const SourceError &error) {
    raise(describe(error));
  } catch (const Error &error) {
    raise(error.what());
  }
}

} // namespace weft::python

NB_MODULE(_core, module) {
  using namespace weft::python;
  // A daemon thread keeps its objects alive at exit, which is no leak.
  nb::set_leak_warnings(false);
  nb::object error = nb::module_::import_("weft.errors").attr("Error");
  nb::register_exception_translator(translate, error.release().ptr());
  module.attr("version") = WEFT_VERSION;
  module.def("count_threads", weft::detail::availableThreads);
  bindRuntime(module);
  bindCompiler(module);
}
