// Maintenance written by hand changes no value, even where none is needed.
// RUN: %check-run %s --each word=32,64 --each chain=nested,sliding
// RESULT: x**3 + x
// RESULT: x
!ct = !ckks.ct<8>
func.func @main(%x: !ct {he.range = [-2.0, 2.0]}) -> (!ct, !ct) {
  %0 = ckks.mul %x, %x : !ct
  %1 = ckks.rescale %0 : !ct
  %2 = ckks.relinearize %1 : !ct
  %3 = ckks.drop_level %x : !ct
  %4 = ckks.mul %2, %3 : !ct
  %5 = ckks.add %4, %x : !ct
  %6 = ckks.relinearize %x : !ct
  %7 = ckks.rescale %6 : !ct
  %8 = ckks.rescale %7 : !ct
  return %5, %8 : !ct, !ct
}
