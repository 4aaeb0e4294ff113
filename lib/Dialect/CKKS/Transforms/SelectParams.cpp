// --ckks-select-params: checks its options, and records the planner's result.

#include "Planning/Planner.h"

#include "mlir/IR/BuiltinOps.h"
#include "weft/Cost/ArithmeticChoice.h"
#include "weft/Dialect/CKKS/IR/Agreement.h"
#include "weft/Dialect/CKKS/IR/Instances.h"
#include "weft/Dialect/CKKS/Transforms/Passes.h"
#include "weft/Dialect/Utils/Options.h"
#include "weft/Params/BootstrapScales.h"
#include "weft/Support/Remarks.h"
#include "weft/contract/Security.h"

namespace weft::ckks {

#define GEN_PASS_DEF_CKKSSELECTPARAMS
#include "weft/Dialect/CKKS/Transforms/Passes.h.inc"

namespace {
struct SelectParamsPass : impl::CKKSSelectParamsBase<SelectParamsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(selectParams(getOperation())))
      signalPassFailure();
  }

private:
  FailureOr<PlanRequest> getRequest() {
    auto refuse = [&] { return emitError(UnknownLoc::get(&getContext())); };
    PlanRequest request{.precision = precision,
                        .logN = logN,
                        .primes = {},
                        .gadget = {},
                        .maxKeyBytes = maxKeyBytes,
                        .words = {32, 64},
                        .chains = {},
                        .scaleBits = scaleBits,
                        .levels = levels,
                        .bootstrapBits = bootstrapBits};
    FailureOr<Target> parsed = parseTargetOption(&getContext(), target);
    if (failed(parsed))
      return failure();
    request.target = *parsed;
    if (word != 0)
      request.words = {word};

    if (!llvm::is_contained<StringRef>({"128", "192", "256", "none"},
                                       StringRef(security)))
      return refuse() << "security must be 128, 192, 256 or none";
    request.security = security == "none" ? 0 : std::stoul(security);
    if (precision < 1 || precision > kMaxPrecision)
      return refuse() << "precision must be from 1 to " << kMaxPrecision
                      << " bits";
    Ring ring{logN ? logN : rt::kMaxLogN,
              {},
              request.words.front(),
              request.security};
    if (failed(ring.verify([&](const Twine &why) { refuse() << why; })))
      return failure();

    if (chain == "auto" || chain == "nested")
      request.chains.push_back(ChainKind::Nested);
    if (chain == "auto" || chain == "sliding")
      request.chains.push_back(ChainKind::Sliding);
    if (request.chains.empty())
      return refuse() << "chain must be nested, sliding or auto";
    if (!representation.empty())
      request.representation = Representation::parse(representation);
    if (!request.representation)
      return refuse() << "representation must be rns or bigint";
    request.chains = request.representation->getChains(request.chains);
    if (request.chains.empty() ||
        (dnum != 0 && !request.representation->getTraits().hasGadgets))
      return refuse() << "representation=" << representation
                      << " has no dnum, and no sliding chain";

    if (bootstrap == "auto" || bootstrap == "slim")
      request.orders.push_back(true);
    if (bootstrap == "auto" || bootstrap == "standard")
      request.orders.push_back(false);
    if (request.orders.empty() && bootstrap != "none")
      return refuse() << "bootstrap must be slim, standard, none or auto";
    if (scaleBits != 0 && (scaleBits < 16 || scaleBits > 100))
      return refuse() << "scale-bits must be from 16 to 100";
    if (bootstrapBits > kMaxBootstrapBits)
      return refuse() << "bootstrap-bits must be at most " << kMaxBootstrapBits;
    if (levels > 100)
      return refuse() << "levels must be at most 100";
    if (instances < 1 || instances > kMaxInstances)
      return refuse() << "instances must be from 1 to " << kMaxInstances;
    FailureOr<Gpu> kind = parseGpuOption(&getContext(), gpu);
    if (failed(kind) || failed(addGivenParams(request)))
      return failure();
    // The planner prices a GPU with fast FP64, so the word size for a consumer
    // GPU is fixed here.
    if (request.words.size() > 1 && request.target == Target::Cuda &&
        *kind == Gpu::Consumer)
      request.words = {chooseWord(Target::Cuda, Gpu::Consumer)};
    return request;
  }

  LogicalResult addGivenParams(PlanRequest &request) {
    auto refuse = [&] { return emitError(UnknownLoc::get(&getContext())); };
    auto report = [&](const Twine &why) { refuse() << why; };
    GivenParams given{
        logN,
        llvm::to_vector(primes),
        {.dnum = dnum, .special = llvm::to_vector<2>(specialPrimes)}};
    if (failed(given.applyPreset(preset, report)))
      return failure();
    PlanAttr plan = PlanAttr::lookup(getOperation());
    bool givesPrimes =
        !(preset.empty() && primes.empty() && specialPrimes.empty());
    for (const Representation *each :
         {request.representation,
          plan ? &Representation::of(plan.getRing()) : nullptr})
      if (givesPrimes && each && !each->getTraits().hasGadgets)
        return refuse() << each->getTraits().coefficients
                        << " take no preset and no primes";
    request.logN = given.logN;
    request.primes = given.primes;
    request.gadget = given.gadget;
    if (given.primes.empty()) {
      if (!specialPrimes.empty() && !plan)
        return refuse()
               << "special-primes needs primes, or a module with a plan";
      return success();
    }
    if (given.logN == 0)
      return refuse() << "primes needs log-n, the ring that they are for";
    if (chain == "sliding")
      return refuse() << "given primes make a nested chain, not a sliding one";
    if (dnum > given.primes.size())
      return refuse() << "dnum=" << dnum.getValue() << " exceeds the "
                      << given.primes.size() << " primes";

    Ring ring{given.logN, given.primes, request.words.back(), /*security=*/0};
    ring.primes.append(given.gadget.special);
    // `Ring::verify` would take powers of two for the plan of big integers.
    if (ring.primes.front() % 2 == 0)
      return refuse() << ring.primes.front() << " is not an odd prime";
    if (failed(ring.verify(report)))
      return failure();
    if (*llvm::max_element(ring.primes) >>
        rt::maxPrimeBits(rt::Arithmetic::Int32))
      request.words = {64};
    ring.security = request.security;
    std::string subject = primes.empty() ? "preset=" + preset : "these primes";
    return ring.verify([&](const Twine &why) {
      refuse() << why << "; use --security=none to accept " << subject;
    });
  }

  /// Checks that a plan written by hand agrees with the options, and is as
  /// secure as they ask.
  LogicalResult checkGivenPlan(ModuleOp module, PlanAttr plan,
                               const PlanRequest &request) {
    const Representation &planned = Representation::of(plan.getRing());
    if (!representation.empty() && request.representation != &planned)
      return emitError(module.getLoc(), "representation=")
             << representation << " needs a plan of "
             << request.representation->getTraits().factors;
    if (!request.primes.empty() && plan.getPrimes() != ArrayRef(request.primes))
      return emitError(module.getLoc(), "the module's plan has other primes "
                                        "than the options give");
    if (request.logN != 0 && request.logN != plan.getLogN())
      return emitError(module.getLoc(), "the module's plan has log_n = ")
             << plan.getLogN() << ", but the options ask for " << request.logN;
    if (word != 0 && word < plan.getWord())
      return emitError(module.getLoc(), "the module's plan has word = ")
             << plan.getWord() << ", but the options ask for "
             << word.getValue();
    if (dnum != 0 && !planned.getTraits().hasGadgets)
      return emitError(module.getLoc(), "a plan for ")
             << planned.getTraits().coefficients << " has no dnum";
    if (plan.getSecurity() >= request.security)
      return success();
    return emitError(module.getLoc(), "the module's plan does not give ")
           << request.security
           << "-bit security; to accept that, set security to "
           << (plan.getSecurity() ? std::to_string(plan.getSecurity())
                                  : "none");
  }

  LogicalResult selectParams(ModuleOp module) {
    FailureOr<PlanRequest> request = getRequest();
    if (failed(request))
      return failure();
    if (instances != 1)
      module->setAttr(kInstancesAttr,
                      Builder(module).getI64IntegerAttr(instances));
    request->gadget.instances = getInstances(module);
    if (PlanAttr plan = PlanAttr::lookup(module))
      return checkGivenPlan(module, plan, *request);

    auto functions = module.getOps<func::FuncOp>();
    if (!llvm::hasSingleElement(functions))
      return emitError(module.getLoc(),
                       "expected one function; run --he-prepare");
    if (std::optional<Agreement> agreement =
            Agreement::lookup(*functions.begin())) {
      request->precision = agreement->precision;
      request->hasAgreement = true;
    }
    FailureOr<PlannedFunction> planned = findPlan(*functions.begin(), *request);
    if (failed(planned))
      return failure();
    PlanAttr plan = planned->plan;
    module->setAttr(PlanAttr::kAttrName, plan);
    planned->source.emplace(*functions.begin());
    getAnalysis<PlannedFunction>() = std::move(*planned);
    markAnalysesPreserved<PlannedFunction>();
    remarkPassed(*this, (*functions.begin()).getLoc(), "Plan",
                 "N = 2^{0}, {1}-bit words, {2} levels in {3:F0} bits",
                 plan.getLogN(), plan.getWord(), plan.getLevels().size(),
                 modulusBits(plan.getPrimes()));
    return success();
  }
};
} // namespace

} // namespace weft::ckks
