#include "support/corpus.h"

#include <string>

#include "example/text.h"
#include "support/status.h"

namespace tenwire::test {
namespace {

TEST(ExampleCorpus, IsReadAndWrittenAsByCppProtobuf) {
  int checked = 0;
  ExampleView view;
  for (const CorpusCase& row : CorpusCase::LoadAll("examples")) {
    if (row.Text("message") != "Example") continue;
    ++checked;
    const std::string& name = row.Text("name");
    SCOPED_TRACE(name);
    const std::string shifted = "#" + row.Bytes("input");
    const absl::Status status =
        view.Reset(std::string_view(shifted).substr(1), {.check_record_type = false});
    ASSERT_EQ(status.code(), row.Text("verdict") == "ok" ? Code::kOk : Code::kInvalidArgument);
    if (!status.ok()) continue;
    if (name ==
        "ex_entry_unknown_field") {  // The manifest has upb's answer, which drops the entry.
      EXPECT_EQ(Text(view), "{x61=int64(1)}");
      continue;
    }
    EXPECT_EQ(Text(view), row.Text("text"));
    // A builder always writes the `features` field, as tf.train.Example(features=...) does.
    EXPECT_EQ(Hex(Rebuild(view)), name == "ex_no_bytes" ? "0a00" : row.Text("canonical_cpp"));
  }
  EXPECT_EQ(checked, 94);
}

}  // namespace
}  // namespace tenwire::test
