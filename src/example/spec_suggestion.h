// The advice for a record that does not fit an inferred schema.

#ifndef TENWIRE_SRC_EXAMPLE_SPEC_SUGGESTION_H_
#define TENWIRE_SRC_EXAMPLE_SPEC_SUGGESTION_H_

#include <string>
#include <string_view>

#include "tenwire/batch_decoder.h"
#include "tenwire/schema.h"

namespace tenwire::internal {

// Returns a sentence with the narrowest FeatureSpec that fits both the sample of `schema` and the
// feature `key` of `record`, as source code, or one that says why no FeatureSpec fits.
std::string SuggestSpec(const Schema& schema, std::string_view key, bool in_steps,
                        std::string_view record, SpecSyntax syntax);

}  // namespace tenwire::internal

#endif  // TENWIRE_SRC_EXAMPLE_SPEC_SUGGESTION_H_
