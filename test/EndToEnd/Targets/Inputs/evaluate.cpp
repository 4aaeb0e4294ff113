// Evaluates in.ct into emitted.ct, with the emitted code of every-kernel.mlir.

#include "emitted.h"

int main() {
  using namespace weft;
  Program program = emittedProgram();
  Evaluator evaluator(program, EvaluationKeys::load(program, "app.ek"),
                      "emitted.weights");
  saveCiphertexts(evaluator.evaluate(loadCiphertexts(program, "in.ct")),
                  "emitted.ct");
}
