// A graph of a tensor program's elements, in which linear work stays symbolic.
//
// A site is a tensor that must be held in ciphertexts: an input, or the result
// of a product of secrets, a non-linear function, a maximum or a promise. Every
// other secret element is a weighted sum of the sites' elements, which are the
// graph's leaves. So a chain of linear operations costs only one transform.

#ifndef WEFT_PACKING_ELEMENTS_GRAPH_H
#define WEFT_PACKING_ELEMENTS_GRAPH_H

#include "weft/Analysis/Intervals.h"
#include "weft/Dialect/CKKS/IR/CKKSOps.h"
#include "weft/Support/FormulaBuilder.h"

#include <deque>
#include <map>
#include <memory>

namespace weft::packing {

/// The magnitude from which an addend counts as a mask: exp(-kFar) is 0 in
/// double precision.
constexpr double kFar = 1 << 10;

/// One symbolic element: `number`, times step `step` of the formula on public
/// arguments, times the secret node `node`. An index of 0 means that the factor
/// is absent, so {2.5, 0, 0} is the constant 2.5.
struct Scalar {
  double number = 0;
  uint32_t step = 0;
  uint32_t node = 0;

  bool isSecret() const { return node != 0; }
  bool isKnown() const { return node == 0 && step == 0; }
  bool isZero() const { return number == 0; }
  Scalar getWeight() const { return {number, step}; }
  auto operator<=>(const Scalar &) const = default;
};
using Scalars = std::vector<Scalar>;

/// A tensor that is held in ciphertexts.
struct Site {
  /// An element of a `Maximum` or a `Minimum` is twice that of its operands.
  enum class Kind { Given, Product, Map, Maximum, Minimum, Promise };
  /// Why a promise holds, as `ckks.promise` describes.
  enum class Basis { Stated, Proved, Untied };

  Kind kind;
  Location loc;
  /// Identifies the site across the iterations of a loop: its source operation,
  /// and its index among the sites of that operation.
  std::pair<Operation *, unsigned> origin = {};
  /// The tensor's shape. It only guides the choice of a layout, and is ignored
  /// if it does not match the number of elements.
  SmallVector<int64_t> shape = {};
  /// The operand elements, one for each element of this site. A product, a
  /// maximum and a minimum have two operands.
  SmallVector<Scalars, 2> operands = {};
  rt::Formula function = {};
  /// These three are as on a `ckks.map`, with 0 for none.
  unsigned degree = 0;
  double gap = 0;
  std::optional<ckks::Blur> blur = {};
  /// The range of the elements, if the site is a promise or an argument.
  Range range = {-INFINITY, INFINITY};
  Basis basis = Basis::Stated;
  /// The `he.resolution` of an argument, or 0.
  double resolution = 0;
};

/// The key at some place of a row, once that is sorted.
struct OrderStatistic {
  std::shared_ptr<const Scalars> keys;
  int64_t place = 0;
  Scalar key;
};

class Graph {
public:
  struct Node {
    /// For a leaf, the index of a site and of an element in it. For a sum, the
    /// start and the length of its part of `terms`.
    uint32_t first, second;
    /// The most products, maps and promises on any path to this node.
    uint32_t depth : 31;
    uint32_t isLeaf : 1;
  };
  struct Mark {
    size_t nodes, terms, sites;
  };

  Graph();

  Scalar sum(ArrayRef<Scalar> addends);
  /// The product of two scalars, of which at most one is secret.
  Scalar multiply(Scalar lhs, Scalar rhs);
  /// Applies a function to scalars that are not secret.
  Scalar apply(rt::Function function, ArrayRef<Scalar> operands);
  Scalar apply(const rt::Formula &function, Scalar operand);
  Scalar makeLeaf(uint32_t site, uint32_t element, uint32_t depth);
  /// The step of the formula `publics` that computes `scalar`, which is not
  /// secret.
  uint32_t toStep(Scalar scalar);

  /// The interval of `element`, if a large addend such as a mask keeps it at
  /// least 1024 away from zero for all inputs. For example, if a score is
  /// always below -1024, its exp is folded to 0, and the mask never enters a
  /// ciphertext.
  std::optional<Interval> getIntervalIfFar(Scalar element);
  /// The interval of `element`, as the arguments' ranges prove it. It is
  /// unbounded only if the element may be infinite.
  Interval getInterval(Scalar element) { return bound(element, proved); }
  /// The same, if every promise holds.
  Interval getPromisedInterval(Scalar element) {
    return bound(element, promised);
  }

  ArrayRef<Scalar> getTerms(const Node &sum) const {
    return ArrayRef(terms).slice(sum.first, sum.second);
  }

  /// Sets the source location of the nodes that are made next.
  void setLocation(Location loc);
  Location getLocation(uint32_t node) const;

  Mark getMark() const { return {nodes.size(), terms.size(), sites.size()}; }
  /// Removes the nodes and sites that were made since `mark`.
  void rollBack(Mark mark);

  std::vector<Node> nodes;
  std::deque<Site> sites;
  /// The formula that the evaluator computes from the public arguments.
  FormulaBuilder publics;
  /// The range and the resolution of each input of `publics`.
  std::vector<Interval> publicInputs;
  std::vector<double> publicResolutions;
  /// The results of sorts, by their nodes.
  std::map<uint32_t, OrderStatistic> sorted;

private:
  /// The intervals computed so far, for a prefix of `nodes`.
  struct Intervals {
    bool trustsPromises;
    std::vector<Interval> ofNodes = {{1, 1}};
  };

  // Defined in ElementIntervals.cpp.
  Interval bound(Scalar scalar, Intervals &known);
  /// The intervals of the operands of a node, or of a step of `publics`, must
  /// be known.
  Interval bound(Node node, Intervals &known);
  Interval bound(rt::Formula::Node step) const;

  Scalars terms;
  /// Whether a constant of magnitude 1024 or more has been added to a secret.
  bool hasFarAddend = false;
  Intervals proved{false}, promised{true};
  /// The intervals of a prefix of the steps of `publics`.
  std::vector<Interval> stepIntervals;
  /// Source locations, keyed by the first node that each applies to.
  std::map<uint32_t, Location> locations;
};

} // namespace weft::packing

#endif // WEFT_PACKING_ELEMENTS_GRAPH_H
