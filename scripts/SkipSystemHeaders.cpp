// A plugin that keeps clang-tidy's checks out of system headers.
//
// clang-tidy reports nothing there, and its matchers skip them. But a few
// checks, such as readability-identifier-naming, walk the whole translation
// unit by themselves. For each source they would load all of MLIR from the
// precompiled header, which takes ten times as long as the rest.

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

namespace {

using namespace clang;

class ScopeSetter : public ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) override {
    std::vector<Decl *> scope;
    // What is not loaded is precompiled, which CMake marks as a system header.
    for (Decl *decl : context.getTranslationUnitDecl()->noload_decls())
      if (decl->getLocation().isValid() &&
          !context.getSourceManager().isInSystemHeader(decl->getLocation()))
        scope.push_back(decl);
    context.setTraversalScope(scope);
  }
};

class SkipSystemHeaders : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ScopeSetter>();
  }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<SkipSystemHeaders>
    kRegistration("skip-system-headers", "Traverse no system header");

} // namespace
