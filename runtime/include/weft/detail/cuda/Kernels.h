// All of the device's code, whose template parameter `P` is a `Plan`. NVRTC
// compiles this header too, so it and all that it includes may use only
// <cstddef>, <cstdint>, <cstring>, and `conditional_t` and `is_same_v`.

#ifndef WEFT_DETAIL_CUDA_KERNELS_H
#define WEFT_DETAIL_CUDA_KERNELS_H

#include "weft/detail/cuda/Carrier.h"
#include "weft/detail/cuda/Pointwise.h"
#include "weft/detail/cuda/ScalarProduct.h"
#include "weft/detail/cuda/Services.h"
#include "weft/detail/cuda/TensorProduct.h"
#include "weft/detail/cuda/Transform.h"

namespace weft::detail::cuda {

template <class P>
using ProductFor = std::conditional_t<P::kTensorConversion, TensorProduct<P>,
                                      ScalarProduct<P>>;

template <class P> constexpr Geometry getGeometry() {
  using Product = ProductFor<P>;
  using Tiles = Tile<P, Shape::Forward>;
  constexpr bool kHasOuter = P::kForm == Form::TwoKernels;
  return {.arithmetic = P::kArithmetic,
          .logN = P::kLogN,
          .isEarly = P::kEarly,
          .innerBits = P::kInnerBits,
          .usesTensorCores = P::kTensorConversion,
          .groupRows = Product::kGroupRows,
          .pointwise = {kPointwiseBlocks<P>, P::kPointThreads},
          .conversion = {(1U << P::kLogN) / Product::kPositions,
                         Product::kThreads, 0, Product::kSourceBytes},
          .carry = {kCarryBlocks<P>, kCarryThreads, sizeof(CarryExchange<P>),
                    kWarpSize * sizeof(CarryWord<P>)},
          .tiles = {Tiles::kCount, P::kThreads, Tiles::kRowOffset, 0,
                    kHasOuter ? 1 : Tiles::kCount},
          .outer = {kHasOuter ? kOuterBlocks<P> : 0, P::kThreads}};
}

} // namespace weft::detail::cuda

#endif // WEFT_DETAIL_CUDA_KERNELS_H
