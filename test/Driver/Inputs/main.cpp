// Calls the compiled layer.mlir as a user's own program would.

#include "layer.h"

#include <cstdio>

static void run(const char *weights) {
  weft::Program program = layerProgram();
  weft::SecretKey secret = weft::SecretKey::generate(program);
  weft::Evaluator evaluator(program, secret.makeEvaluationKeys(), weights);
  auto show = [&](const char *label, const weft::Ciphertext &input) {
    std::vector<double> y =
        secret.decrypt(0, evaluator.evaluate({&input, 1}).front());
    std::printf("%s: %.2f %.2f\n", label, y.at(0), y.at(1));
  };
  std::vector<double> x = {0.5, -1, 2};
  show("secret key", secret.encrypt(0, x));
  show("public key", secret.makePublicKey().encrypt(0, x));
}

int main(int argc, char **argv) {
  try {
    run(argc > 1 ? argv[1] : "");
  } catch (const weft::Error &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
