#include "Options.h"

#include "Host/Host.h"
#include "weft/contract/Names.h"

#include <deque>

namespace weft {
namespace {

using Options = CompileOptions;
using Names = SmallVector<StringRef>;

/// Calls `visit` with each typed option and the pipeline option that it sets.
/// Names, defaults and help texts are those of `PipelineOptions`.
void forEachOption(auto &typed, PipelineOptions &pipeline, auto visit) {
  visit(typed.entry, pipeline.entry);
  visit(typed.secret, pipeline.secret);
  visit(typed.planTarget, pipeline.target);
  visit(typed.security, pipeline.security);
  visit(typed.precision, pipeline.precision);
  visit(typed.agreement, pipeline.agreement);
  visit(typed.calibrate, pipeline.calibrate);
  visit(typed.packing, pipeline.packing);
  visit(typed.word, pipeline.word);
  visit(typed.arithmetic, pipeline.arithmetic);
  visit(typed.gpu, pipeline.gpu);
  visit(typed.representation, pipeline.representation);
  visit(typed.icrt, pipeline.icrt);
  visit(typed.logN, pipeline.logN);
  visit(typed.dnum, pipeline.dnum);
  visit(typed.maxKeyBytes, pipeline.maxKeyBytes);
  visit(typed.preset, pipeline.preset);
  visit(typed.primes, pipeline.primes);
  visit(typed.specialPrimes, pipeline.specialPrimes);
  visit(typed.instances, pipeline.instances);
  visit(typed.chain, pipeline.chain);
  visit(typed.scaleBits, pipeline.scaleBits);
  visit(typed.bootstrap, pipeline.bootstrap);
  visit(typed.levels, pipeline.levels);
  visit(typed.bootstrapBits, pipeline.bootstrapBits);
  visit(typed.guard, pipeline.guard);
  visit(typed.bsgs, pipeline.bsgs);
  visit(typed.hoist, pipeline.hoist);
  visit(typed.batch, pipeline.batch);
  visit(typed.fuse, pipeline.fuse);
}

// The text of each enumeration's values, in their order.
Names getNames(Options::Target) {
  return {"auto",     "cuda",      "avx512",  "avx2",
          "portable", "reference", "simulate"};
}
Names getNames(Options::Arithmetic) {
  return {"int32", "int64", "fp64", "ifma"};
}
Names getNames(Options::Packing) { return {"auto", "layers", "elements"}; }
Names getNames(Options::Gpu) { return {"datacenter", "consumer"}; }
Names getNames(Options::Representation) { return {"rns", "bigint"}; }
Names getNames(Options::Icrt) { return {"matrix", "garner"}; }
Names getNames(Options::Preset) {
  return {"seal", "heax-a", "heax-b", "heax-c"};
}
Names getNames(Options::Chain) { return {"nested", "sliding", "auto"}; }
Names getNames(Options::Bootstrap) {
  return {"slim", "standard", "none", "auto"};
}

/// Such as "nested, sliding or auto".
std::string listChoices(ArrayRef<StringRef> names) {
  return llvm::join(names.drop_back(), ", ") + " or " + names.back().str();
}

template <class T>
concept Enum = std::is_enum_v<T>;

// `toPipeline` gives a typed value the type that its pipeline option has.
template <class T> T toPipeline(T value) { return value; }
template <Enum T> std::string toPipeline(T value) {
  Names names = getNames(value);
  if (static_cast<size_t>(value) >= names.size())
    throw Error("an option has a value that is none of " + listChoices(names));
  return names[static_cast<size_t>(value)].str();
}
std::string toPipeline(Security level) {
  return level == Security::None ? "none"
                                 : std::to_string(static_cast<unsigned>(level));
}

// `parseValue` reads the text of the option `name` into a typed value. LLVM's
// own parsers would print their complaints.
void parseValue(StringRef, StringRef text, std::string &value) { value = text; }

void parseValue(StringRef, StringRef text, Options::Samples &value) {
  value = std::filesystem::path(text.str());
}

void parseValue(StringRef, StringRef text, Options::Target &value) {
  value = parseCompileTarget(text);
}

[[noreturn]] void refuseValue(StringRef name, StringRef text,
                              StringRef wanted) {
  throw Error(
      ("bad option '" + name + "=" + text + "': " + name + " must be " + wanted)
          .str());
}

void parseValue(StringRef name, StringRef text, bool &value) {
  value = llvm::is_contained({"", "true", "TRUE", "True", "1"}, text);
  if (!value && !llvm::is_contained({"false", "FALSE", "False", "0"}, text))
    refuseValue(name, text, "true or false");
}

template <std::unsigned_integral T>
void parseValue(StringRef name, StringRef text, T &value) {
  if (text.getAsInteger(/*Radix=*/0, value))
    refuseValue(name, text, "a whole number");
}

void parseValue(StringRef name, StringRef text, double &value) {
  if (text.getAsDouble(value))
    refuseValue(name, text, "a number");
}

void parseValue(StringRef name, StringRef text, Security &value) {
  if (!llvm::is_contained({"128", "192", "256", "none"}, text))
    throw Error(name.str() + " must be 128, 192, 256 or none");
  value = static_cast<Security>(text == "none" ? 0 : std::stoul(text.str()));
}

template <Enum T> void parseValue(StringRef name, StringRef text, T &value) {
  Names names = getNames(value);
  const StringRef *found = llvm::find(names, text);
  if (found == names.end())
    throw Error(name.str() + " must be " + listChoices(names));
  value = static_cast<T>(found - names.begin());
}

/// Gives a typed option the value of its text.
template <class T>
void assign(std::optional<T> &field, StringRef name, StringRef text) {
  T value{};
  parseValue(name, text, value);
  field = std::move(value);
}

/// Gives a typed list the values of its items' texts.
template <class T>
void assign(std::vector<T> &field, StringRef name,
            ArrayRef<std::string> items) {
  std::vector<T> values(items.size());
  for (auto [text, value] : llvm::zip_equal(items, values))
    parseValue(name, text, value);
  field = std::move(values);
}

/// Gives a typed list the values of a text such as "17,97".
template <class T>
void assign(std::vector<T> &field, StringRef name, StringRef text) {
  std::vector<std::string> items;
  if (!text.empty())
    for (StringRef item : llvm::split(text, ','))
      items.push_back(item.str());
  assign(field, name, ArrayRef(items));
}

/// Splits options and lists as MLIR does for he-opt, with its quotes and
/// braces, but leaves each value as text.
class OptionTexts : public PassPipelineOptions<OptionTexts> {
public:
  template <class T> void declare(StringRef name, std::optional<T> &field) {
    auto &text = scalars.emplace_back(*this, name, llvm::cl::ValueOptional);
    assignments.emplace_back([&text, name, &field] {
      if (text.hasValue())
        assign(field, name, StringRef(text.getValue()));
    });
  }

  template <class T> void declare(StringRef name, std::vector<T> &field) {
    auto &list = lists.emplace_back(*this, name, llvm::cl::ValueOptional);
    assignments.emplace_back([&list, name, &field] {
      if (list.hasValue())
        assign(field, name, ArrayRef<std::string>(*list));
    });
  }

  /// Sets the declared fields that `text` names.
  void parseIntoFields(const std::string &text) {
    std::string problem;
    llvm::raw_string_ostream problemStream(problem);
    if (failed(parseFromString(text, problemStream))) {
      StringRef reason = StringRef(problem).split("Parser>: ").second.trim();
      throw Error("bad option '" + text + "'" +
                  (reason.empty() ? "" : ": " + reason.str()));
    }
    for (const std::function<void()> &assignment : assignments)
      assignment();
  }

private:
  std::deque<Option<std::string>> scalars;
  std::deque<ListOption<std::string>> lists;
  std::vector<std::function<void()>> assignments;
};

template <class T>
void copyOption(const std::optional<T> &field, auto &option) {
  if (field)
    option = toPipeline(*field);
}
template <std::unsigned_integral T>
void copyOption(const std::vector<T> &field, auto &option) {
  option = ArrayRef(field);
}
void copyOption(const std::vector<Options::Samples> &, auto &) {}

} // namespace

CompileOptions parseCompileOptions(std::string_view text) {
  CompileOptions options;
  PipelineOptions pipeline;
  OptionTexts texts;
  forEachOption(options, pipeline, [&](auto &field, auto &option) {
    texts.declare(option.getArgStr(), field);
  });
  texts.parseIntoFields(std::string(text));
  return options;
}

void CompileOptions::set(std::string_view name, std::string_view value) {
  bool isKnown = false;
  PipelineOptions pipeline;
  forEachOption(*this, pipeline, [&](auto &field, auto &option) {
    if (option.getArgStr() != StringRef(name))
      return;
    isKnown = true;
    assign(field, name, StringRef(value));
  });
  if (!isKnown)
    throw Error("there is no pipeline option " + rt::quote(name));
}

CompileOptions::Target parseCompileTarget(std::string_view name) {
  Names names = getNames(Options::Target::Auto);
  const StringRef *found = llvm::find(names, StringRef(name));
  if (found == names.end())
    throw Error("unknown target " + rt::quote(name) + "; expected " +
                listChoices(names));
  return static_cast<Options::Target>(found - names.begin());
}

Target resolve(CompileOptions::Target target) {
  return target == Options::Target::Auto ? getFastestTarget()
                                         : *parseTarget(toPipeline(target));
}

Target getRunTarget(const CompileOptions &options) {
  return resolve(options.target.value_or(
      options.planTarget.value_or(Options::Target::Auto)));
}

CompileOptions::Target chooseTarget(const CompileOptions &options) {
  return parseCompileTarget(getName(getRunTarget(options)));
}

void checkRunsHere(const CompileOptions &options) {
  checkAvailable(getRunTarget(options),
                 options.arithmetic ? toPipeline(*options.arithmetic) : "");
}

void copyOptions(const CompileOptions &options, PipelineOptions &pipeline) {
  // To the pipeline, an agreement of 0 is none.
  if (options.agreement == 0)
    throw Error("the agreement must be above 0 and below 1, such as 0.99");
  forEachOption(options, pipeline, [](const auto &field, auto &option) {
    copyOption(field, option);
  });
  pipeline.target = getName(options.planTarget ? resolve(*options.planTarget)
                                               : getRunTarget(options))
                        .str();
}

} // namespace weft
