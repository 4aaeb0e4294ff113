// The classes of weft/Runtime.h.

#include "Bindings.h"

namespace weft::python {

namespace fs = std::filesystem;
using namespace nb::literals;

/// Adds `load`, `save`, `serialize` and `deserialize` to the class of a key.
template <class Key> static void bindStorage(nb::class_<Key> &key) {
  key.def_static(
      "load",
      [](const Program &program, const fs::path &path) {
        return runInterruptibly([&] { return Key::load(program, path); });
      },
      "program"_a, "path"_a);
  key.def_static(
      "deserialize",
      [](const Program &program, const nb::bytes &data) {
        std::string_view bytes = viewOf(data);
        return runInterruptibly(
            [&] { return Key::deserialize(program, bytes); });
      },
      "program"_a, "data"_a);
  key.def(
      "save",
      [](const Key &self, const fs::path &path) {
        runInterruptibly([&] { self.save(path); });
      },
      "path"_a);
  key.def("serialize", [](const Key &self) {
    return toBytes(runInterruptibly([&] { return self.serialize(); }));
  });
}

namespace {
/// What `Program` tells of one input or output.
struct Port {
  std::vector<int64_t> shape;
  std::vector<std::string> columns;
  bool isComplex = false;
  bool isBatched = false;
  bool isInteger = false;
};
} // namespace

static std::vector<Port> listPorts(size_t count, auto describe) {
  std::vector<Port> ports;
  ports.reserve(count);
  for (size_t i = 0; i < count; ++i)
    ports.push_back(describe(i));
  return ports;
}

static void bindProgram(nb::module_ &module) {
  nb::class_<Port>(module, "Port")
      .def_ro("shape", &Port::shape)
      .def_ro("columns", &Port::columns)
      .def_ro("is_complex", &Port::isComplex)
      .def_ro("is_batched", &Port::isBatched)
      .def_ro("is_integer", &Port::isInteger);
  nb::class_<Program>(module, "Program")
      .def_static(
          "load",
          [](const fs::path &path, unsigned security) {
            return Program::load(path, static_cast<Security>(security));
          },
          "path"_a, "security"_a)
      .def_prop_ro("name",
                   [](const Program &self) { return toText(self.name()); })
      .def(
          "check_input",
          [](const Program &self, size_t input,
             const InputArray<Complex> &elements) {
            self.checkInput(input, spanOf(elements));
          },
          "input"_a, "elements"_a)
      .def_prop_ro("security", &Program::security)
      .def_prop_ro("precision", &Program::precision)
      .def_prop_ro("inputs",
                   [](const Program &self) {
                     return listPorts(self.inputCount(), [&](size_t i) {
                       return Port{self.inputShape(i), self.inputColumns(i),
                                   self.isInputComplex(i),
                                   self.isInputBatched(i)};
                     });
                   })
      .def_prop_ro("public_inputs",
                   [](const Program &self) {
                     return listPorts(self.publicInputCount(), [&](size_t i) {
                       return Port{self.publicInputShape(i),
                                   self.publicInputColumns(i)};
                     });
                   })
      .def_prop_ro("outputs", [](const Program &self) {
        return listPorts(self.outputCount(), [&](size_t i) {
          return Port{self.outputShape(i),
                      {},
                      self.isOutputComplex(i),
                      self.isOutputBatched(i),
                      self.isOutputInteger(i)};
        });
      });
}

static void bindCiphertexts(nb::module_ &module) {
  [[maybe_unused]] nb::class_<Ciphertext> opaque(module, "Ciphertext");
  using Ciphertexts = std::vector<Ciphertext>;
  module.def(
      "save_ciphertexts",
      [](const Ciphertexts &all, const fs::path &path) {
        runInterruptibly([&] { saveCiphertexts(all, path); });
      },
      "ciphertexts"_a, "path"_a);
  module.def(
      "load_ciphertexts",
      [](const Program &program, const fs::path &path) {
        return runInterruptibly([&] { return loadCiphertexts(program, path); });
      },
      "program"_a, "path"_a);
  module.def(
      "serialize_ciphertexts",
      [](const Ciphertexts &all) {
        return toBytes(
            runInterruptibly([&] { return serializeCiphertexts(all); }));
      },
      "ciphertexts"_a);
  module.def(
      "deserialize_ciphertexts",
      [](const Program &program, const nb::bytes &data) {
        std::string_view bytes = viewOf(data);
        return runInterruptibly(
            [&] { return deserializeCiphertexts(program, bytes); });
      },
      "program"_a, "data"_a);
}

static void bindKeys(nb::module_ &module) {
  nb::class_<EvaluationKeys> evaluationKeys(module, "EvaluationKeys");
  bindStorage(evaluationKeys);

  nb::class_<SecretKey> secret(module, "SecretKey");
  bindStorage(secret);
  secret
      .def_static(
          "generate",
          [](const Program &program) {
            return runInterruptibly(
                [&] { return SecretKey::generate(program); });
          },
          "program"_a)
      .def("stream_evaluation_keys", &SecretKey::streamEvaluationKeys)
      .def(
          "encrypt",
          [](const SecretKey &self, size_t input,
             const InputArray<Complex> &elements) {
            return runInterruptibly(
                [&] { return self.encrypt(input, spanOf(elements)); });
          },
          "input"_a, "elements"_a)
      .def(
          "decrypt",
          [](const SecretKey &self, size_t output,
             const Ciphertext &ciphertext) {
            return toArray(runInterruptibly(
                [&] { return self.decryptComplex(output, ciphertext); }));
          },
          "output"_a, "ciphertext"_a);
}

static void bindEvaluator(nb::module_ &module) {
  nb::class_<Evaluator>(module, "Evaluator")
      .def(
          "set_public_inputs",
          [](Evaluator &self, const std::vector<InputArray<double>> &arrays) {
            runInterruptibly([&] { self.setPublicInputs(copyAll(arrays)); });
          },
          "inputs"_a)
      .def(
          "evaluate",
          [](const Evaluator &self, const std::vector<Ciphertext> &inputs) {
            return runInterruptibly([&] { return self.evaluate(inputs); });
          },
          "inputs"_a)
      .def(
          "evaluate_many",
          [](const Evaluator &self,
             const std::vector<std::vector<Ciphertext>> &sets) {
            return runInterruptibly([&] { return self.evaluateMany(sets); });
          },
          "sets"_a);
}

void bindRuntime(nb::module_ &module) {
  bindProgram(module);
  bindCiphertexts(module);
  bindKeys(module);
  bindEvaluator(module);
}

} // namespace weft::python
