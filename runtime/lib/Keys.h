// The keys that a secret key makes.

#ifndef WEFT_RUNTIME_LIB_KEYS_H
#define WEFT_RUNTIME_LIB_KEYS_H

#include "Rlwe.h"

#include <memory>
#include <optional>

namespace weft::detail {

/// Only these refer to the secret.
std::unique_ptr<EvaluationKeySet>
streamSwitchingKeys(const SecretMaterial &secret);

std::unique_ptr<EvaluationKeySet>
generateSwitchingKeys(const SecretMaterial &secret);

/// `testRoot` is as for `SeedSequence`. Throws if some input's basis leaves no
/// prime of the ring free.
std::unique_ptr<Encryptor>
generatePublicKey(const SecretMaterial &secret,
                  const std::optional<Seed> &testRoot);

} // namespace weft::detail

#endif // WEFT_RUNTIME_LIB_KEYS_H
