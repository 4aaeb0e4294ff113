#include "weft/Pipelines/PassWatcher.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "weft/Interrupt.h"

namespace weft {

namespace {
class PassWatcher final : public PassInstrumentation {
public:
  explicit PassWatcher(std::function<void(std::string_view)> onPass)
      : onPass(std::move(onPass)) {}

  void runBeforePass(Pass *pass, Operation *) override {
    running.push_back(pass);
    onPass(pass->getArgument());
  }
  void runAfterPass(Pass *pass, Operation *) override {
    llvm::erase(running, pass);
    onPass(running.empty() ? "" : running.back()->getArgument());
    if (InterruptScope::isInterrupted())
      signalPassFailure(pass);
  }
  void runAfterPassFailed(Pass *pass, Operation *op) override {
    runAfterPass(pass, op);
  }

private:
  std::function<void(std::string_view)> onPass;
  SmallVector<Pass *> running;
};
} // namespace

void watchPasses(PassManager &passes,
                 std::function<void(std::string_view)> onPass) {
  if (!onPass)
    onPass = [](std::string_view) {};
  passes.addInstrumentation(std::make_unique<PassWatcher>(std::move(onPass)));
}

} // namespace weft
