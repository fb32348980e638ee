// Each takes any bytes, and fails as a test would. The environment's TENWIRE_FUZZ chooses one.

#ifndef TENWIRE_TESTS_FUZZ_TARGETS_H_
#define TENWIRE_TESTS_FUZZ_TARGETS_H_

#include <string>

namespace tenwire::test {

void FuzzTensor(const std::string& input);
void FuzzExample(const std::string& input);
void FuzzSequenceExample(const std::string& input);
void FuzzBatch(const std::string& input);
void FuzzResponse(const std::string& input);
void FuzzRecords(const std::string& input);
void FuzzIndex(const std::string& input);
void FuzzNpy(const std::string& input);
void FuzzSafetensors(const std::string& input);

}  // namespace tenwire::test

#endif  // TENWIRE_TESTS_FUZZ_TARGETS_H_
