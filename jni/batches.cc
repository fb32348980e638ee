// The native methods behind Schema and Summary.

#include <memory>
#include <vector>

#include "columns.h"
#include "jvm.h"
#include "natives.h"
#include "tape.h"
#include "tenwire/batch_decoder.h"
#include "tenwire/batch_encoder.h"
#include "tenwire/sample.h"
#include "tenwire/status_macros.h"

namespace tenwire::jni {
namespace {

template <typename Use>
auto WithTape(JNIEnv* env, jbyteArray words, jint size, jobjectArray references, Use use) {
  return Call(env, Blame::kArgument, [&]() -> decltype(use(std::declval<Tape&>())) {
    Tape tape;
    TENWIRE_RETURN_IF_ERROR(tape.Load(env, words, size, references));
    return use(tape);
  });
}

// Copies the records on a tape into `storage`.
absl::StatusOr<std::vector<std::string_view>> NextRecords(Tape& tape, Buffer& storage) {
  TENWIRE_ASSIGN_OR_RETURN(const StringList strings, tape.NextStrings());
  TENWIRE_ASSIGN_OR_RETURN(storage, Buffer::Allocate(strings.bodies().size()));
  TENWIRE_RETURN_IF_ERROR(strings.bodies().CopyTo(storage.data()));
  std::vector<std::string_view> records(strings.size());
  for (size_t i = 0; i < records.size(); ++i) {
    records[i] = {storage.data() + strings.offsets()[i], strings[i].size()};
  }
  return records;
}

jint CheckSchema(JNIEnv* env, jclass /*type*/, jbyteArray words, jint size,
                 jobjectArray references) {
  return WithTape(env, words, size, references, [](Tape& tape) -> absl::StatusOr<jint> {
    DecodeOptions options;
    TENWIRE_ASSIGN_OR_RETURN(const Schema schema, tape.NextSchema(options));
    return static_cast<jint>(schema.record_type());
  });
}

jobjectArray Decode(JNIEnv* env, jclass /*type*/, jbyteArray words, jint size,
                    jobjectArray references) {
  return WithTape(env, words, size, references, [&](Tape& tape) -> absl::StatusOr<jobjectArray> {
    DecodeOptions options;
    Buffer storage;
    TENWIRE_ASSIGN_OR_RETURN(const Schema schema, tape.NextSchema(options));
    TENWIRE_ASSIGN_OR_RETURN(const std::vector<std::string_view> records,
                             NextRecords(tape, storage));
    TENWIRE_ASSIGN_OR_RETURN(const Batch batch, BatchDecoder(schema, options).Decode(records));
    return ToParts(env, batch);
  });
}

jbyteArray Encode(JNIEnv* env, jclass /*type*/, jbyteArray words, jint size,
                  jobjectArray references) {
  return WithTape(env, words, size, references, [&](Tape& tape) -> absl::StatusOr<jbyteArray> {
    DecodeOptions options;
    TENWIRE_ASSIGN_OR_RETURN(const Schema schema, tape.NextSchema(options));
    TENWIRE_ASSIGN_OR_RETURN(const std::vector<Column> columns, tape.NextColumns());
    Reply reply;
    TENWIRE_RETURN_IF_ERROR(BatchEncoder(schema).Encode(columns, [&](const Encodable& record) {
      return SerializeTo(record, reply.Room(*record.EncodedSize())).status();
    }));
    return reply.ToJava(env);
  });
}

absl::StatusOr<jbyteArray> ToJava(JNIEnv* env, const Summary& summary) {
  Reply reply;
  reply.Word(summary.record_type).Word(summary.records).Word(summary.features.size());
  for (const FeatureSummary& feature : summary.features) {
    const absl::StatusOr<FeatureSpec> spec = feature.ToSpec(summary.records);
    reply.Text(feature.key).Word(feature.in_steps).Word(feature.kind).Word(feature.records);
    reply.Word(feature.length.min).Word(feature.length.max).Word(feature.content);
    reply.Refusal(spec.status());
    if (spec.ok()) AddSpec(*spec, reply);
  }
  const absl::StatusOr<Schema> schema = summary.ToSchema();
  reply.Refusal(schema.status());
  if (schema.ok()) AddSchema(*schema, reply);
  return reply.ToJava(env);
}

jbyteArray Summarize(JNIEnv* env, jclass /*type*/, jbyteArray words, jint size,
                     jobjectArray references) {
  return WithTape(env, words, size, references, [&](Tape& tape) -> absl::StatusOr<jbyteArray> {
    Buffer storage;
    TENWIRE_ASSIGN_OR_RETURN(const std::vector<std::string_view> records,
                             NextRecords(tape, storage));
    Summarizer sample;
    for (size_t i = 0; i < records.size(); ++i)
      TENWIRE_RETURN_IF_ERROR(sample.Add(records[i], "", i));
    return ToJava(env, sample.Finish());
  });
}

jbyteArray SummarizePaths(JNIEnv* env, jclass /*type*/, jobjectArray paths, jlong records,
                          jboolean allow_missing_shards) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jbyteArray> {
    TENWIRE_ASSIGN_OR_RETURN(
        const Summary summary,
        SummarizeFiles(ToPaths(env, paths), ToSampleOptions(records),
                       {.allow_missing_shards = allow_missing_shards == JNI_TRUE}));
    return ToJava(env, summary);
  });
}

jlong CreateSummarizer(JNIEnv* env, jclass /*type*/) {
  return Call(env, Blame::kArgument,
              []() -> absl::StatusOr<jlong> { return ToHandle(std::make_unique<Summarizer>()); });
}

jbyteArray FinishSummary(JNIEnv* env, jclass /*type*/, jlong handle) {
  return Call(env, Blame::kArgument,
              [&] { return ToJava(env, FromHandle<Summarizer>(handle).Finish()); });
}

}  // namespace

std::vector<JNINativeMethod> BatchMethods() {
  return {
      Method("checkSchema", "([BI[Ljava/lang/Object;)I", CheckSchema),
      Method("decode", "([BI[Ljava/lang/Object;)[Ljava/lang/Object;", Decode),
      Method("encode", "([BI[Ljava/lang/Object;)[B", Encode),
      Method("summarize", "([BI[Ljava/lang/Object;)[B", Summarize),
      Method("summarizeFiles", "([[BJZ)[B", SummarizePaths),
      Method("createSummarizer", "()J", CreateSummarizer),
      Method("finishSummary", "(J)[B", FinishSummary),
      Method("freeSummarizer", "(J)V", Free<Summarizer>),
  };
}

}  // namespace tenwire::jni
