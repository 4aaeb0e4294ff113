// What stored files keep, and what their loaders refuse.

#include "../Support.h"
#include "Samples.h"
#include "ckks/Keys.h"
#include "contract/Checks.h"
#include "store/Frame.h"
#include "weft/contract/Names.h"
#include "weft/contract/NumberTheory.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include <fstream>
#include <thread>

namespace weft::detail::test {
namespace {

using enum FileKind;

class Store : public testing::Test {
protected:
  StoredFile open(FileKind kind) const { return {"'f'", files.at(kind)}; }

  static auto loading(std::string bytes) {
    return [bytes = std::move(bytes)] { checkContents({"'f'", bytes}); };
  }

  /// Loads a file whose payload has been changed, and its checksum mended.
  auto loadingChanged(FileKind kind,
                      const std::function<void(std::string &)> &change) const {
    std::string bytes = files.at(kind);
    size_t size = open(kind).payloadSize;
    size_t start = bytes.size() - sizeof(Sha256::Digest) - size;
    std::string payload = bytes.substr(start, size);
    change(payload);
    reseal(bytes.replace(start, size, payload));
    return loading(bytes);
  }

  Signature program = makeSampleSignature();
  std::map<FileKind, std::string> files = makeSampleFiles(program, 1);
};

TEST_F(Store, KeepsPrograms) {
  EXPECT_EQ(encodeSignature(loadClient(open(Client))),
            encodeSignature(program));
  EXPECT_EQ(loadServer(open(Server)).target, "avx2");
  EXPECT_EQ(loadServer(open(Server)).module, "module {}");
  EXPECT_EQ(loadWeights(open(Weights), program),
            (std::vector{0.1, -1e300, 5e-324}));
}

TEST_F(Store, KeepsKeysAndCiphertexts) {
  std::unique_ptr<Secret> secret = loadSecretKey(open(SecretKey), program);
  auto made = Secret::generate(program, 1)->makeEvaluationKeys();
  auto loaded = loadEvaluationKeys(open(EvaluationKeys), program);
  for (uint32_t key = 0; key < program.keys.size(); ++key)
    for (uint32_t digit = 0; digit < program.keys[key].digits.size(); ++digit)
      for (uint32_t prime : basisOf(program.keys[key]))
        for (uint32_t part : {0, 1})
          EXPECT_EQ(loaded->limb(key, digit, part, prime),
                    made->limb(key, digit, part, prime));

  std::vector<Complex> vector = {0.5, -1, 0.25};
  std::vector<Complex> matrix = {{1, 2}, -2, {0, 1}, 0};
  auto tensors = loadEachTensor(open(Inputs), Inputs, program, open(SecretKey));
  EXPECT_LT(largestDifference(decryptUnrounded(*secret, 0, tensors[0]), vector),
            0x1p-20);
  EXPECT_LT(largestDifference(decryptUnrounded(*secret, 1, tensors[1]), matrix),
            0x1p-14);
  EncryptedTensor fresh =
      loadPublicKey(open(PublicKey), program)->encrypt(0, vector);
  EXPECT_LT(largestDifference(decryptUnrounded(*secret, 0, fresh), vector),
            0x1p-20);
}

// This holds even for a key that was made from a test seed.
TEST_F(Store, LoadedKeysEncryptWithFreshRandomness) {
  std::vector<Complex> zeros(3);
  auto mask = [&](const auto &key) {
    return key->encrypt(0, zeros).parts[0].polynomials[1];
  };
  EXPECT_NE(mask(loadSecretKey(open(SecretKey), program)),
            mask(loadSecretKey(open(SecretKey), program)));
  EXPECT_NE(mask(loadPublicKey(open(PublicKey), program)),
            mask(loadPublicKey(open(PublicKey), program)));
}

TEST_F(Store, UniformHalvesAreSeeds) {
  constexpr uint64_t n = 16;
  EXPECT_EQ(open(SecretKey).payloadSize, 32U);
  EXPECT_EQ(open(PublicKey).payloadSize, 32 + n * (4 + 7 + 3));
  EXPECT_EQ(open(EvaluationKeys).payloadSize,
            2 * (32 + n * (4 + 7 + 3)) + (32 + n * (4 + 7)));
  // The secret key made the first tensor, and the public key the second.
  EXPECT_EQ(open(Inputs).payloadSize,
            (8 + n * (4 + 7) + 32) + (8 + 2 * n * (4 + 7 + 3)));
}

TEST_F(Store, RefusesEveryFlippedBitAndEveryOtherLength) {
  for (const auto &[kind, bytes] : files) {
    EXPECT_NO_THROW(loading(bytes)());
    for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
      std::string damaged = bytes;
      damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
      // Flipping a bit of the version raises it, unless that bit was set.
      bool isRaised = 64 <= bit && bit < 96 && !(bytes[bit / 8] >> bit % 8 & 1);
      const char *cause = isRaised ? "newer" : "damaged";
      ASSERT_TRUE(refuses(loading(damaged), {"'f'", cause})) << bit;
    }
    for (size_t size = 1; size < bytes.size(); ++size)
      ASSERT_TRUE(refuses(loading(bytes.substr(0, size)), {"truncated"}));
    EXPECT_TRUE(refuses(loading(bytes + '\0'), {"does not end"}));
  }
  EXPECT_TRUE(refuses(loading(""), {"empty"}));
}

TEST_F(Store, RefusesTheWrongKindProgramOrKeySet) {
  EXPECT_TRUE(refuses([&] { loadSecretKey(open(PublicKey), program); },
                      {"holds a public key, not a secret key"}));
  EXPECT_TRUE(refuses(
      [&] { loadEachTensor(open(Inputs), Results, program, open(SecretKey)); },
      {"holds encrypted inputs, not encrypted results"}));

  Signature other = program;
  other.name = "\033[2J";
  EXPECT_TRUE(refuses([&] { loadEvaluationKeys(open(EvaluationKeys), other); },
                      {"another program: 'sample'", "not '\\x1b[2J'"}));

  StoredFile theirs("'g'", makeSampleFiles(program, 2)[SecretKey]);
  EXPECT_TRUE(
      refuses([&] { loadEachTensor(open(Results), Results, program, theirs); },
              {"another key set", toHex(open(Results).keyId), "'g'",
               toHex(theirs.keyId)}));
}

TEST_F(Store, TrustsNothingBehindAValidChecksum) {
  for (const auto &[kind, bytes] : files)
    if (kind != Server) {
      EXPECT_TRUE(
          refuses(loadingChanged(kind, [](auto &payload) { payload += 'x'; }),
                  {"damaged"}));
    }
  auto filling = [&](FileKind kind, size_t offset) {
    return loadingChanged(
        kind, [=](auto &payload) { payload.replace(offset, 8, 8, '\xff'); });
  };
  for (FileKind kind : {PublicKey, EvaluationKeys, Inputs, Results})
    EXPECT_TRUE(refuses(filling(kind, 40), {"not below its prime"}));
  EXPECT_TRUE(refuses(filling(Server, 0), {"4294967295"}));
  EXPECT_TRUE(
      refuses(filling(SecretKey, 0), {"not the one that its id names"}));
  EXPECT_TRUE(refuses(filling(Inputs, 0), {"a tensor that the program lacks"}));

  std::string bytes = files[Client];
  reseal(bytes.replace(sizeof(Header), 4, 4, '\xff'));
  EXPECT_TRUE(refuses(loading(bytes), {"parameters are malformed"}));
  bytes[offsetof(Header, kind)] = 9;
  reseal(bytes);
  EXPECT_TRUE(refuses(loading(bytes), {"unknown kind"}));
}

TEST_F(Store, RefusesAProgramThatOverstatesItsSecurity) {
  program.ring = makeRing(10, {30, 50, 20}, 128);
  EXPECT_TRUE(refuses(
      loading(collect([&](const auto &sink) { saveClient(sink, program); })),
      {"'f'", "100 bits", "at most 26"}));
}

TEST_F(Store, ChecksASmallFileInLittleMemory) {
  // A signature whose secret key would take 3 GB, and each layout 2^37 steps.
  Signature vast;
  vast.ring.logN = 17;
  for (uint64_t q = 1; vast.ring.primes.size() < 1024; q += 1 << 18)
    if (isPrime(q))
      vast.ring.primes.push_back(q);
  ValueSpec spec = makeSpec(1 << 16, {0}, 0x1p10);
  spec.parts.resize(1 << 12, spec.parts[0]);
  spec.layout.resize(512);
  vast.inputs = {spec};
  Seed seed = Seed::forTesting(1);
  std::string key = collect([&](const ByteSink &sink) {
    FileWriter writer(sink, SecretKey, vast, keyIdOf(vast.ring, seed),
                      kSeedBytes);
    writer.write({reinterpret_cast<const char *>(seed.data().data()), 32});
    writer.finish();
  });

  auto countPeakKilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  auto before = countPeakKilobytes();
  EXPECT_NO_THROW(loading(key)());
  EXPECT_LT(countPeakKilobytes() - before, 100'000);

  vast.inputs[0].layout.resize(513);
  EXPECT_TRUE(refuses([&] { checkSignature(vast); }, {"512 terms"}));
}

TEST_F(Store, EvaluationNeedsEachInputOnceAndInOrder) {
  std::vector<IndexedTensor> tensors = loadTensors(open(Inputs), program);
  for (const std::vector<IndexedTensor> &list :
       {std::vector{tensors[0]},
        {tensors[1], tensors[0]},
        {tensors[0], tensors[0], tensors[1]}}) {
    StoredFile file("'f'", collect([&](const auto &sink) {
                      saveTensors(sink, Inputs, program, open(Inputs).keyId,
                                  list);
                    }));
    EXPECT_TRUE(refuses([&] { loadEachTensor(file, Inputs, program, file); },
                        {"2 inputs, once each"}));
  }
}

TEST_F(Store, KeysOnDiskSurviveReplacementButNotAChange) {
  TemporaryFolder folder;
  std::ofstream(folder / "ek") << files[EvaluationKeys];
  std::filesystem::create_hard_link(folder / "ek", folder / "same");
  std::filesystem::last_write_time(folder / "ek", {});
  auto keys = loadEvaluationKeys(StoredFile(folder / "ek"), program);
  std::vector<uint64_t> limb = keys->limb(0, 0, 0, 0);
  std::filesystem::remove(folder / "ek");
  EXPECT_EQ(keys->limb(0, 0, 0, 0), limb);
  std::ofstream(folder / "same") << makeSampleFiles(program, 2)[EvaluationKeys];
  EXPECT_TRUE(refuses([&] { keys->limb(0, 0, 0, 0); }, {"has changed"}));
}

TEST_F(Store, ReadsPipesAndNamesWhatIsNoFile) {
  TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  auto through = [&](const std::string &bytes) {
    std::jthread writer([&] { std::ofstream(folder / "pipe") << bytes; });
    return loadServer(StoredFile(folder / "pipe")).module;
  };
  EXPECT_EQ(through(files[Server]), "module {}");
  std::string endless = files[Server];
  endless.replace(offsetof(Header, size), 8, 8, '\xff');
  EXPECT_TRUE(refuses([&] { through(endless); }, {"truncated"}));

  EXPECT_TRUE(
      refuses([&] { StoredFile{folder / "gone"}; }, {"gone", "No such file"}));
  EXPECT_TRUE(refuses([&] { StoredFile{folder.path}; }, {"directory"}));
  EXPECT_TRUE(refuses([&] { StoredFile{"/dev/zero"}; }, {"not one of Weft's"}));
}

} // namespace
} // namespace weft::detail::test
