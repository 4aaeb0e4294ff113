// The tensors that a function on ciphertexts takes and returns.

#ifndef WEFT_DIALECT_CKKS_IR_PORTS_H
#define WEFT_DIALECT_CKKS_IR_PORTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "weft/Dialect/CKKS/IR/Annotations.h"
#include "weft/contract/Packing.h"

namespace weft::ckks {

/// The absolute errors that the compiler has planned for in one result. They
/// are stored in the result's `ckks.errors` attribute.
struct ErrorPlan {
  static constexpr StringLiteral kAttrName = "ckks.errors";

  /// The polynomials were fitted for an error within 2^-precision of this
  /// magnitude. It is 0 if there are no polynomials.
  double unit = 0;
  /// The error from polynomials whose degree the compiler chose, and from those
  /// whose degree the user fixed.
  double polynomials = 0;
  double fixedDegrees = 0;
  /// Set by level management: the multiple that decryption rounds to, so as to
  /// hide the noise, and a bound on all errors together.
  double grid = 0;
  double total = 0;

  /// Reads a `ckks.errors` attribute. If `attr` is null, all errors are 0.
  static ErrorPlan fromAttr(DictionaryAttr attr);
  DictionaryAttr toAttr(Builder builder) const;
};

/// The unit of a result that is rounded to whole numbers. It needs an error
/// below a half whatever the precision, and gets one of 2^-5.
inline double getUnitOfIntegers(unsigned precision) {
  return std::exp2(precision - 5.0);
}

/// An extra result, which tells the client whether a promised range was broken
/// or a comparison was too near a tie. Guards come after all other results.
struct Guard : rt::GuardSpec {
  /// The attribute that marks a result as a guard, for each `Kind`. Its value
  /// is the threshold above which decryption refuses.
  static constexpr std::array<StringLiteral, 2> kAttrNames = {
      "ckks.range_guard", "ckks.tie_guard"};

  /// The index among the function's results.
  unsigned result = 0;
};

/// One input or output tensor of a program, and the ciphertexts that hold it.
struct Port {
  SmallVector<int64_t> shape;
  Range range;
  bool isComplex = false;
  /// Its attributes from `getElementAttrs`, and the column names
  /// and the resolution that they give.
  DictionaryAttr elementAttrs;
  std::vector<std::string> columns;
  double resolution = 0;
  /// For an output: the errors that are planned for so far.
  ErrorPlan errors;

  /// The tensor is held by `parts` ciphertexts, which are the function's
  /// arguments or results from number `first` on. A public input has no parts.
  unsigned first = 0;
  unsigned parts = 0;
  /// The number of slots of each part.
  uint32_t slots = 0;
  /// The tensor's `he.layout`, or null for row-major order.
  AffineMap layout;
  bool isPacked = false;
  /// Null unless the tensor is in ciphertexts.
  const rt::Packing *packing = nullptr;

  bool isPublic() const { return parts == 0; }
  size_t size() const { return llvm::product_of(shape); }
  rt::TensorSpec getSpec() const;

  /// A one-hot port describes the zeros and ones that the function computes on.
  /// The user gives the indices that they encode, and so do samples, random
  /// draws and the callers of interpreters.
  bool isOneHot() const {
    return !shape.empty() && elementAttrs && elementAttrs.contains(kOneHotAttr);
  }
  /// The input that the user gives. Unless it is one-hot, that is `getSpec()`.
  rt::TensorSpec getGivenSpec() const;
  size_t getGivenSize() const {
    return isOneHot() ? size() / shape.back() : size();
  }
};

struct Ports {
  /// Reads the ports from a function's types and attributes. Fails, with a
  /// diagnostic, if the attributes are malformed. An argument or result that is
  /// not a ciphertext becomes a port with a shape and one part, but no slots.
  static FailureOr<Ports> get(func::FuncOp function);

  /// In the order of the source function's arguments, including the public
  /// ones.
  SmallVector<Port, 0> inputs;
  SmallVector<Port, 0> outputs;
  SmallVector<Guard, 2> guards;
};

/// Inserts a port for each public argument of `function` among the ports of its
/// secret ones. Fails, with a diagnostic, if one's position is beyond them.
LogicalResult insertPublicPorts(func::FuncOp function,
                                SmallVectorImpl<Port> &inputs);

/// Works out which element each of `count` slots holds under `layout`, which
/// may be null. Returns what is wrong with the layout, or an empty string.
std::string computePacking(rt::Packing &packing, ArrayRef<int64_t> shape,
                           AffineMap layout, uint64_t count);

/// Translates a `he.layout` for the runtime. Fails unless the map has one
/// dimension, and multiplies and divides only by constants.
std::optional<rt::SlotLayout> toRuntime(AffineMap layout);

} // namespace weft::ckks

#endif // WEFT_DIALECT_CKKS_IR_PORTS_H
