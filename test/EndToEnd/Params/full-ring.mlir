// With as many slots as the ring holds, nothing repeats.
// RUN: %check-run %s --security=none --each log-n=10 --each word=32,64
// RESULT: np.roll(x.conj(), -511) * x
!ct = !ckks.ct<512>
func.func @main(%x: !ct {he.complex, he.range = [-1.0, 1.0]}) -> !ct {
  %0 = ckks.conjugate %x : !ct
  %1 = ckks.rotate %0 by 511 : !ct
  %2 = ckks.mul %1, %x : !ct
  return %2 : !ct
}
