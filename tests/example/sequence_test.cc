#include <string>
#include <vector>

#include "example/text.h"
#include "oracle/checks.h"
#include "support/allocations.h"
#include "support/random.h"
#include "tenwire/record_type.h"

namespace tenwire::test {
namespace {

TEST(SequenceExample, CorpusIsReadAndWrittenAsByCppProtobuf) {
  int checked = 0;
  SequenceExampleView view;
  for (const CorpusCase& row : CorpusCase::LoadAll("examples")) {
    if (row.Text("message") != "SequenceExample") continue;
    ++checked;
    SCOPED_TRACE(row.Text("name"));
    const std::string shifted = "#" + row.Bytes("input");
    const absl::Status status = view.Reset(std::string_view(shifted).substr(1));
    ASSERT_EQ(status.code(), row.Text("verdict") == "ok" ? Code::kOk : Code::kInvalidArgument);
    if (!status.ok()) continue;
    if (row.Text("name") == "seq_lists_entry_unknown_field") {  // upb drops the entry.
      EXPECT_EQ(Text(view), "{}{x61=[int64(1)]}");
      continue;
    }
    EXPECT_EQ(Text(view), row.Text("text"));
    oracle::SequenceExample canonical;
    ASSERT_TRUE(canonical.ParseFromString(row.Bytes("canonical_cpp")));
    EXPECT_EQ(Hex(Rebuild(view)), Hex(AsBuilt(canonical)));
  }
  EXPECT_EQ(checked, 78);
}

TEST(SequenceExample, ParsesOddEncodingsAsLibprotobufDoes) {
  Random random(3);
  SequenceExampleView view;
  size_t steps = 0;
  for (int round = 0; round < 20'000 && !HasFailure(); ++round) {
    std::string input = random.OddMessage(*oracle::SequenceExample::descriptor());
    if (random.OneIn(3)) random.Damage(input);
    steps += CheckSequenceExample(input, view);
  }
  EXPECT_GT(steps, 2000);
}

TEST(SequenceExample, KeepsMissingEmptyAndUnsetApart) {
  SequenceExampleBuilder builder;
  builder.context().AddUnset("u").AddInt64s("e", absl::Span<const int64_t>());
  builder.AddList("n").steps().AddInt64("b", 1).AddUnset("a").AddInt64("b", 2).AddFloats(
      "a", absl::Span<const float>());
  const std::string record = SerializeAllWays(builder);
  const SequenceExampleView view = Ok(SequenceExampleView::Parse(record));
  EXPECT_EQ(Text(view),
            "{x65=int64();x75=none}{x61=[none|float()];x62=[int64(1)|int64(2)];x6e=[]}");
  EXPECT_EQ(view.FindList("m"), nullptr);
  EXPECT_EQ(view.FindList("b")->steps()[1].key(), "b");
}

TEST(SequenceExample, NamesTheListThatIsRefused) {
  SequenceExampleBuilder builder;
  builder.steps().AddRawFloats("f", "abc");
  EXPECT_TRUE(Fails(Serialize(builder), Code::kInvalidArgument, "feature list \"f\": 3 bytes"));
  builder.Clear();
  EXPECT_TRUE(Fails(Serialize(builder.AddList("\xff")), Code::kInvalidArgument, "not UTF-8"));
  builder.Clear();
  const FailingProvider absent;
  builder.steps().AddBytes("b", Bytes(absent, 1 << 30)).AddBytes("b", Bytes(absent, 1 << 30));
  EXPECT_TRUE(Fails(Serialize(builder), Code::kOutOfRange, "SequenceExample"));
}

TEST(SequenceExample, AllocatesNothingOnceWarm) {
  SequenceExampleBuilder builder;
  SequenceExampleView view;
  std::string room(1000, '\0');
  uint64_t warm = 0;
  for (int64_t round = 0; round < 3; ++round) {
    if (round == 1) warm = AllocationCount();
    builder.Clear();
    builder.context().AddInt64("id", round);
    for (int step = 0; step < 9; ++step) builder.steps().AddFloat("y", 1).AddInt64("x", step);
    Ok(view.Reset({room.data(), Ok(SerializeTo(builder, absl::MakeSpan(room)))}));
  }
  EXPECT_EQ(AllocationCount(), warm);
}

TEST(RecordType, IsToldFromTheForm) {
  ExampleBuilder example;
  example.AddInt64("a", 1);
  const std::string plain = SerializeAllWays(example);
  EXPECT_EQ(DetectRecordType(plain), RecordType::kExample);
  EXPECT_EQ(DetectRecordType(""), RecordType::kExample);
  EXPECT_EQ(DetectRecordType(plain + Unhex("1200")), RecordType::kSequenceExample);
  EXPECT_EQ(DetectRecordType(plain + Unhex("1801")), RecordType::kOther);
  EXPECT_EQ(DetectRecordType("\x0a" + std::string(1, static_cast<char>(plain.size())) + plain),
            RecordType::kOther);  // A list of Examples.
  EXPECT_EQ(DetectRecordType("plain text"), RecordType::kOther);
  EXPECT_EQ(DetectRecordType(Unhex("0801 1200")), RecordType::kOther);  // A scalar with no value.
  for (const CorpusCase& row : CorpusCase::LoadAll("tensors")) {
    EXPECT_EQ(DetectRecordType(row.Bytes("expected")), RecordType::kTensor) << row.Text("name");
  }
}

}  // namespace
}  // namespace tenwire::test
