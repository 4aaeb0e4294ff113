// `fork WEIGHTS` uses layer.mlir in children, whose parents have used threads.

#include "layer.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cmath>

using namespace weft;

namespace {

const char *weights;

struct Party {
  void check() const {
    std::vector inputs = {secret.encrypt(0, std::vector{1.0, -1.0, 1.0})};
    for (const std::vector<Ciphertext> &outputs :
         {evaluator.evaluate(inputs),
          evaluator.evaluateMany(std::vector{inputs, inputs})[1]})
      if (std::abs(secret.decrypt(0, outputs[0]).at(0) - 9) > 1e-3)
        throw Error("a result is wrong");
  }

  SecretKey secret = SecretKey::generate(layerProgram());
  Evaluator evaluator{layerProgram(), secret.makeEvaluationKeys(), weights};
};

template <class Work> void runInChild(Work work) {
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    work();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0)
    throw Error("a child failed or hung");
}

} // namespace

int main(int, char **argv) {
  weights = argv[1];
  Party party;
  party.check();
  runInChild([&] {
    party.check();
    Party().check();
    runInChild([&] { party.check(); });
  });
  party.check();
}
