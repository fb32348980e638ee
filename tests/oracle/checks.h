// What libprotobuf makes of an input, for the tests and the fuzzers to compare Tenwire with.

#ifndef TENWIRE_TESTS_ORACLE_CHECKS_H_
#define TENWIRE_TESTS_ORACLE_CHECKS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "oracle/messages.pb.h"
#include "tenwire/example_view.h"
#include "tenwire/schema.h"
#include "tenwire/sequence_example_view.h"

namespace tenwire::test {

inline constexpr std::array kListTypes = {DType::kString, DType::kFloat, DType::kInt64};

oracle::TensorProto Head(DType dtype, const std::vector<int64_t>& shape);
std::string Canonical(DType dtype, const std::vector<int64_t>& shape,
                      const std::vector<std::string>& elements);

// The bytes that a builder gives for the same content.
std::string AsBuilt(oracle::SequenceExample message);

// The text of the row that `record` must decode to, with a "!" if it does not fit.
std::string Expected(const FeatureSpec& spec, const oracle::SequenceExample& record);

// Each compares the verdict and the value, and returns how much there was to compare.
bool CheckTensor(const std::string& input);
size_t CheckExample(const std::string& input, ExampleView& view);
size_t CheckSequenceExample(const std::string& input, SequenceExampleView& view);
size_t CheckResponse(const std::string& input);
bool CheckOddRecord(const std::string& input, const FeatureSpec& spec);

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_ORACLE_CHECKS_H_
