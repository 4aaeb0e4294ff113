# Copies generated pass declarations from INPUT to OUTPUT, with the statistics of
# weft/Support/Statistic.h.

file(READ ${INPUT} text)
string(REPLACE "::mlir::Pass::Statistic" "::weft::Statistic" text "${text}")
file(WRITE ${OUTPUT} "${text}")
