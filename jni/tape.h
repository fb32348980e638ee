#ifndef TENWIRE_JNI_TAPE_H_
#define TENWIRE_JNI_TAPE_H_

#include <jni.h>

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "tenwire/batch_decoder.h"
#include "tenwire/buffer.h"
#include "tenwire/bytes.h"
#include "tenwire/encodable.h"
#include "tenwire/example_builder.h"
#include "tenwire/sequence_example_builder.h"
#include "tenwire/serving.h"
#include "tenwire/tensor.h"

namespace tenwire::jni {

// Records as Java describes them in one call; Tape.java gives the layout. Reusable. A record is
// valid until the next one, and only within the native call that loaded the tape.
class Tape {
 public:
  absl::Status Load(JNIEnv* env, jbyteArray words, jint size, jobjectArray references);

  bool done() const { return next_ == end_; }
  absl::Status NextRecord();

  // Null for a raw record.
  const Encodable* message() const { return message_; }
  const Bytes& raw() const { return raw_; }

  // For what is not a record.
  int64_t NextWord() { return *next_++; }
  bool NextFlag() { return NextWord() != 0; }
  std::string_view NextText() { return NextRaw(NextWord()); }
  absl::StatusOr<StringList> NextStrings();
  absl::StatusOr<Schema> NextSchema(DecodeOptions& options);
  absl::StatusOr<std::vector<Column>> NextColumns();

 private:
  // Bytes on the Java heap, which Java copies out a chunk at a time, so that nothing is pinned.
  class HeapBytes final : public ByteProvider {
   public:
    HeapBytes(JNIEnv* env, jobjectArray references, jsize index)
        : env_(env), references_(references), index_(index) {}

    absl::Status Read(uint64_t offset, absl::Span<char> out) const override;

   private:
    JNIEnv* env_;
    jobjectArray references_;
    jsize index_;
  };

  absl::Span<const int64_t> NextWords(int64_t count);
  absl::Span<const int64_t> NextLongs() { return NextWords(NextWord()); }
  std::string_view NextRaw(int64_t size);
  absl::StatusOr<Bytes> NextBytes();
  absl::StatusOr<TensorView> NextTensor();
  absl::Status NextFeatures(ExampleBuilder& example);
  absl::Status NextFeature(ExampleBuilder& example);
  absl::Status NextSequence();
  absl::Status NextRequest();

  JNIEnv* env_ = nullptr;
  jobjectArray references_ = nullptr;
  Buffer words_;
  const int64_t* next_ = nullptr;
  const int64_t* end_ = nullptr;
  std::forward_list<HeapBytes> providers_;

  const Encodable* message_ = nullptr;
  Bytes raw_;
  TensorView tensor_;
  ExampleBuilder example_;
  std::optional<SequenceExampleBuilder> sequence_;
  std::optional<PredictRequest> request_;
  std::vector<TensorView> feature_tensors_;
};

}  // namespace tenwire::jni

#endif  // TENWIRE_JNI_TAPE_H_
