// The classes and functions of weft/Compiler.h.

#include "Bindings.h"

namespace weft::python {

namespace fs = std::filesystem;
using namespace nb::literals;

/// Passes the calls on to the methods of a Python object, which must outlive
/// the result: `begin(activity)`, `detail(pass)` and `warn(message)`.
static Observer observe(nb::handle listener) {
  auto call = [listener](const char *method, const auto &...texts) {
    nb::gil_scoped_acquire acquire;
    listener.attr(method)(toText(texts)...);
  };
  return {[call](std::string_view activity, bool hasEnded) {
            if (!hasEnded)
              call("begin", activity);
          },
          [call](const CompileDiagnostic &warning) {
            call("warn", std::string(SourceError({warning}).what()));
          },
          [call](std::string_view pass) { call("detail", pass); }};
}

static void bindReport(nb::module_ &module) {
  using Layer = Report::Layer;
  nb::class_<Layer>(module, "Layer")
      .def_prop_ro("name", [](const Layer &self) { return toText(self.name); })
      .def_ro("highest_level", &Layer::highestLevel)
      .def_ro("lowest_level", &Layer::lowestLevel)
      .def_ro("bootstraps", &Layer::bootstraps)
      .def_ro("milliseconds", &Layer::milliseconds)
      .def_ro("bootstrap_milliseconds", &Layer::bootstrapMilliseconds);
  nb::class_<Report>(module, "Report")
      .def_ro("plan_target", &Report::planTarget)
      .def_ro("log_n", &Report::logN)
      .def_ro("agreement", &Report::agreement)
      .def_ro("errors", &Report::errors)
      .def_ro("milliseconds", &Report::milliseconds)
      .def_ro("bootstraps", &Report::bootstraps)
      .def_ro("key_switches", &Report::keySwitches)
      .def_ro("key_bytes", &Report::keyBytes)
      .def_ro("input_bytes", &Report::inputBytes)
      .def_ro("output_bytes", &Report::outputBytes)
      .def_ro("memory_bytes", &Report::memoryBytes)
      .def_ro("layers", &Report::layers);
}

static void bindApp(nb::module_ &module) {
  using Arguments = std::vector<InputArray<Complex>>;
  nb::class_<App>(module, "App")
      .def_static(
          "load",
          [](const fs::path &path) {
            return runInterruptibly([&] { return App::load(path); });
          },
          "path"_a)
      .def(
          "save",
          [](const App &self, const fs::path &folder) {
            runInterruptibly([&] { self.save(folder); });
          },
          "folder"_a)
      .def_prop_ro("program", &App::program)
      .def_prop_ro("public_arguments", &App::publicArguments)
      .def("report",
           [](const App &self) {
             return runInterruptibly([&] { return self.report(); });
           })
      .def(
          "simulate",
          [](const App &self, const Arguments &arguments, uint64_t seed) {
            std::vector<decltype(toArray<Complex>({}))> arrays;
            for (auto &result : runInterruptibly([&] {
                   return self.simulateComplex(copyAll(arguments), seed);
                 }))
              arrays.push_back(toArray(std::move(result)));
            return arrays;
          },
          "arguments"_a, "seed"_a)
      .def(
          "measure_accuracy",
          [](const App &self, const Arguments &arguments) {
            std::vector<std::pair<nb::str, double>> layers;
            for (const auto &[name, bits] : runInterruptibly(
                     [&] { return self.measureAccuracy(copyAll(arguments)); }))
              layers.emplace_back(toText(name), bits);
            return layers;
          },
          "arguments"_a)
      .def(
          "make_evaluator",
          [](const App &self, const EvaluationKeys &keys,
             const std::optional<std::string> &target, nb::handle listener) {
            return runInterruptibly([&] {
              return self.makeEvaluator(
                  keys,
                  target ? std::optional(parseCompileTarget(*target))
                         : std::nullopt,
                  observe(listener));
            });
          },
          "keys"_a, "target"_a, "listener"_a);
}

void bindCompiler(nb::module_ &module) {
  nb::class_<Source>(module, "Source")
      .def_static("from_text", &Source::fromText, "text"_a, "name"_a)
      .def_static("from_file", &Source::fromFile, "path"_a)
      .def(
          "add_blob",
          [](Source &self, std::string name, const InputArray<uint8_t> &bytes) {
            self.addBlob(
                std::move(name),
                {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
          },
          "name"_a, "data"_a);

  nb::class_<CompileOptions>(module, "Options")
      .def(nb::init<>())
      .def("set", &CompileOptions::set, "name"_a, "value"_a)
      .def(
          "set_target",
          [](CompileOptions &self, std::string_view name) {
            self.target = parseCompileTarget(name);
          },
          "name"_a)
      .def(
          "add_samples",
          [](CompileOptions &self, const InputArray<Complex> &samples) {
            self.calibrate.emplace_back(
                std::vector(samples.data(), samples.data() + samples.size()));
          },
          "samples"_a)
      .def_rw("public_arguments", &CompileOptions::publicArguments)
      .def_rw("ranges", &CompileOptions::ranges)
      .def_rw("columns", &CompileOptions::columns);

  bindReport(module);
  bindApp(module);
  module.def(
      "compile",
      [](const Source &source, const CompileOptions &options,
         nb::handle listener) {
        return runInterruptibly([&] {
          return compile(source, options, observe(listener)).value();
        });
      },
      "source"_a, "options"_a, "listener"_a);
}

} // namespace weft::python
