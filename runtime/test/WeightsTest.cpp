#include "weft/detail/Weights.h"
#include "Support.h"

namespace weft::detail::test {
namespace {

using namespace std::string_literals;

std::vector<double> load(const std::string &bytes) {
  return readWeights(TemporaryFile(bytes).path);
}

TEST(Weights, LayoutIsFixed) {
  EXPECT_EQ(serializeWeights(std::vector{1.0}),
            "WEFTWGTS"
            "\1\0\0\0\0\0\0\0"
            "\1\0\0\0\0\0\0\0"
            "\x6c\x3c\x39\x6e\xd6\xb5\xc3\x6d"
            "\0\0\0\0\0\0\xf0\x3f"s);
}

TEST(Weights, RoundTrip) {
  for (const std::vector<double> &weights :
       {std::vector<double>{}, {0.1, -1e300, 5e-324}})
    EXPECT_EQ(load(serializeWeights(weights)), weights);
}

TEST(Weights, EveryFlippedBitAndWrongLengthIsRefused) {
  std::string bytes = serializeWeights(std::vector{0.5, -2.0});
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    const char *cause = bit < 64    ? "not a weights file"
                        : bit < 128 ? "version"
                                    : "damaged";
    EXPECT_TRUE(refuses([&] { load(damaged); }, {cause})) << bit;
  }
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_TRUE(refuses([&] { load(bytes.substr(0, size)); }, {"weft-"}));
  EXPECT_TRUE(refuses([&] { load(bytes + "x"); }, {"damaged"}));
}

TEST(Weights, MissingFileIsNamed) {
  TemporaryFile file("");
  const std::filesystem::path &gone = file.path;
  std::filesystem::remove(gone);
  EXPECT_TRUE(refuses([&] { readWeights(gone); }, {gone, "No such file"}));
  EXPECT_TRUE(refuses([&] { readWeights(gone.parent_path()); }, {"directory"}));
}

} // namespace
} // namespace weft::detail::test
