#include "wire/varints.h"

#include <string>
#include <vector>

#include "oracle/messages.pb.h"
#include "support/corpus.h"
#include "support/random.h"
#include "support/status.h"

namespace tenwire::test {
namespace {

std::vector<uint64_t> RandomValues(Random& random) {
  std::vector<uint64_t> values(random.Below(400));
  const size_t shift = random.OneIn(2) ? 0 : random.Below(64);
  for (uint64_t& value : values) {
    value =
        random.OneIn(4) ? (uint64_t{1} << random.Below(64)) - random.Below(2) : random.AnyWidth();
    value = (random.OneIn(10) ? ~value : value) >> shift;
  }
  if (random.OneIn(8)) {  // Nearly all of two bytes.
    for (uint64_t& value : values) value = random.Below(1 << 14);
  }
  return values;
}

std::string PackedByLibprotobuf(const std::vector<uint64_t>& values) {
  std::string run(values.size() * internal::kMaxVarintBytes, '\0');
  auto* start = reinterpret_cast<uint8_t*>(run.data());
  uint8_t* end = start;
  for (const uint64_t value : values) {
    end = google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, end);
  }
  return run.substr(0, static_cast<size_t>(end - start));
}

TEST(PackedVarints, AreWrittenAsLibprotobufWritesThem) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::vector<uint64_t> values = RandomValues(random);
    const std::string_view raw(reinterpret_cast<const char*>(values.data()), values.size() * 8);
    std::vector<char> out(values.size() * internal::kMaxVarintBytes);
    const std::string expected = PackedByLibprotobuf(values);
    ASSERT_EQ(internal::PackedSize(raw), expected.size());
    ASSERT_EQ(Hex({out.data(), internal::PutPacked(out.data(), raw)}), Hex(expected));
  }
}

TEST(PackedVarints, AreReadBackAsFarAsThereIsRoom) {
  Random random(2);
  for (int round = 0; round < 2000; ++round) {
    std::vector<uint64_t> values = RandomValues(random);
    const std::string packed = PackedByLibprotobuf(values);
    const std::vector<char> exact(packed.begin(), packed.end());  // So that ASan sees an overread.
    const std::string_view run(exact.data(), exact.size());
    ASSERT_EQ(internal::CountPacked(run), values.size());
    if (random.OneIn(3)) values.resize(random.Below(values.size() + 1));
    std::vector<uint64_t> decoded(values.size());
    ASSERT_EQ(internal::DecodePacked(run, decoded.data(), decoded.size()), values.size());
    ASSERT_EQ(decoded, values);
  }
}

TEST(PackedVarints, MayHaveTenBytesButNotElevenAtAnyPosition) {
  for (size_t before = 0; before < 90; ++before) {
    for (const size_t after : {0U, 3U, 80U}) {
      const auto run = [&](size_t size) {
        return std::string(before, '\1') + std::string(size - 1, '\x80') +
               std::string(1 + after, '\1');
      };
      EXPECT_EQ(internal::CountPacked(run(10)), before + 1 + after);
      EXPECT_EQ(internal::CountPacked(run(11)), std::nullopt);
    }
    EXPECT_EQ(internal::CountPacked(std::string(before, '\1') + "\x80"), std::nullopt);
  }
}

}  // namespace
}  // namespace tenwire::test
