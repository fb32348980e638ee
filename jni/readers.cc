// The native methods behind RecordReader and RandomAccessReader.

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "columns.h"
#include "jvm.h"
#include "natives.h"
#include "port.h"
#include "reply.h"
#include "tape.h"
#include "tenwire/batch_reader.h"
#include "tenwire/file.h"
#include "tenwire/random_access_reader.h"
#include "tenwire/record_files.h"
#include "tenwire/record_reader.h"
#include "tenwire/record_run.h"
#include "tenwire/sample.h"
#include "tenwire/status_macros.h"

namespace tenwire::jni {
namespace {

struct Reader {
  Port port;
  std::optional<RecordReader> records;
  std::optional<BatchReader> batches;
};

RecordReader& Enter(JNIEnv* env, jlong handle, jobject port) {
  auto& reader = FromHandle<Reader>(handle);
  reader.port.Bind(env, port);
  return *reader.records;
}

uint64_t Limit(jint max_record_bytes) {
  return std::min(static_cast<uint64_t>(max_record_bytes), kMaxArrayLength);
}

jlong Open(JNIEnv* env, jclass /*type*/, jobjectArray paths, jint max_record_bytes,
           jboolean salvage, jboolean follow, jboolean allow_missing_shards, jbyteArray name,
           jlong first_record, jlong first_offset) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jlong> {
    auto reader = std::make_unique<Reader>();
    const ReadOptions options = {
        .max_record_bytes = Limit(max_record_bytes),
        .salvage = reader->port.Handler(salvage),
        .follow = follow == JNI_TRUE,
        .allow_missing_shards = allow_missing_shards == JNI_TRUE,
        .start = {static_cast<uint64_t>(first_record), static_cast<uint64_t>(first_offset)}};
    TENWIRE_ASSIGN_OR_RETURN(reader->records,
                             paths == nullptr
                                 ? RecordReader::Open(reader->port, ToString(env, name), options)
                                 : RecordReader::OpenAll(ToPaths(env, paths), options));
    return ToHandle(std::move(reader));
  });
}

jint ReadBatch(JNIEnv* env, jclass /*type*/, jlong handle, jobject port, jbyteArray batch) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jint> {
    // Above this, a call of its own costs a record less than the extra copy.
    constexpr size_t kLargestBatched = 2048;
    std::array<std::string_view, 256> records;
    RecordReader& reader = Enter(env, handle, port);
    TENWIRE_ASSIGN_OR_RETURN(const std::optional<uint64_t> size, reader.PeekSize());
    if (!size) return 0;
    if (*size > kLargestBatched) return -static_cast<jint>(*size);
    const size_t room =
        static_cast<size_t>(env->GetArrayLength(batch)) - (records.size() * sizeof(uint32_t));
    TENWIRE_ASSIGN_OR_RETURN(const size_t count, reader.NextBatch(absl::MakeSpan(records), room));
    const PinnedArray pinned(env, batch, PinnedArray::Access::kWrite);
    char* at = pinned.data();
    for (const std::string_view record : absl::MakeSpan(records).first(count)) {
      const auto length = static_cast<uint32_t>(record.size());
      std::memcpy(at, &length, sizeof(length));
      at = std::ranges::copy(record, at + sizeof(length)).out;
    }
    return static_cast<jint>(at - pinned.data());
  });
}

void ReadInto(JNIEnv* env, jclass /*type*/, jlong handle, jobject port, jbyteArray record) {
  Run(env, Blame::kFile, [&] {
    ArraySink sink(env, record);
    return Enter(env, handle, port).CopyNextTo(sink).status();
  });
}

void SetSchema(JNIEnv* env, jclass /*type*/, jlong handle, jbyteArray words, jint size,
               jobjectArray references) {
  Run(env, Blame::kArgument, [&] {
    Tape tape;
    DecodeOptions options;
    TENWIRE_RETURN_IF_ERROR(tape.Load(env, words, size, references));
    TENWIRE_ASSIGN_OR_RETURN(const Schema schema, tape.NextSchema(options));
    FromHandle<Reader>(handle).batches = BatchReader(schema, options);
    return absl::OkStatus();
  });
}

jobjectArray ReadColumns(JNIEnv* env, jclass /*type*/, jlong handle, jobject port, jint rows,
                         jlong bytes, jobjectArray deferred) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jobjectArray> {
    TENWIRE_ASSIGN_OR_RETURN(
        const std::optional<Batch> batch,
        FromHandle<Reader>(handle).batches->Next(
            Enter(env, handle, port), static_cast<size_t>(rows), static_cast<uint64_t>(bytes)));
    if (!batch) return nullptr;
    // The stream has thrown after these records, and Java throws that at the next call.
    if (jthrowable thrown = env->ExceptionOccurred()) {
      env->ExceptionClear();
      env->SetObjectArrayElement(deferred, 0, thrown);
    }
    return ToParts(env, *batch);
  });
}

void Sample(JNIEnv* env, jclass /*type*/, jlong handle, jobject port, jlong summarizer, jint files,
            jlong records) {
  Run(env, Blame::kFile, [&] {
    return AddToSample(Enter(env, handle, port), static_cast<size_t>(files),
                       ToSampleOptions(records), FromHandle<Summarizer>(summarizer));
  });
}

jbyteArray FindRun(JNIEnv* env, jclass /*type*/, jobject file, jlong size, jlong from, jlong to,
                   jboolean guess) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jbyteArray> {
    Port port;
    port.Bind(env, file);
    const auto read = [&](uint64_t at, absl::Span<char> out) { return port.ReadAt(at, out); };
    const auto find = guess == JNI_TRUE ? GuessRecords : FollowRecords;
    TENWIRE_ASSIGN_OR_RETURN(const RecordRun run,
                             find(read, static_cast<uint64_t>(size), static_cast<uint64_t>(from),
                                  static_cast<uint64_t>(to)));
    return Reply().Word(run.begin).Word(run.end).Word(run.records).ToJava(env);
  });
}

jint CompressionOf(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  return static_cast<jint>(FromHandle<Reader>(handle).records->compression());
}

jboolean MayLoseRecords(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  return static_cast<jboolean>(FromHandle<Reader>(handle).records->tensorflow_may_lose_records());
}

jbyteArray FindFiles(JNIEnv* env, jclass /*type*/, jobjectArray patterns,
                     jboolean allow_missing_shards) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jbyteArray> {
    TENWIRE_ASSIGN_OR_RETURN(
        const std::vector<std::filesystem::path> files,
        FindRecordFiles(ToPaths(env, patterns), allow_missing_shards == JNI_TRUE));
    std::string names;
    for (const std::filesystem::path& file : files) names += ToUtf8(file) + '\0';
    return ToBytes(env, names);
  });
}

jlong Count(JNIEnv* env, jclass /*type*/, jbyteArray path) {
  return static_cast<jlong>(
      Call(env, Blame::kFile, [&] { return CountRecords(ToPath(env, path)); }));
}

jlong Index(JNIEnv* env, jclass /*type*/, jbyteArray records, jbyteArray index, jboolean overwrite,
            jboolean sync) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jlong> {
    if (std::error_code absent;
        std::filesystem::equivalent(ToPath(env, records), ToPath(env, index), absent)) {
      return absl::InvalidArgumentError("the index would replace its own record file");
    }
    const FileOptions options = {.overwrite = overwrite == JNI_TRUE, .sync = sync == JNI_TRUE};
    TENWIRE_ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> file,
                             OutputFile::Create(ToPath(env, index), options));
    TENWIRE_ASSIGN_OR_RETURN(const uint64_t count, WriteIndex(ToPath(env, records), *file));
    TENWIRE_RETURN_IF_ERROR(file->Commit());
    return static_cast<jlong>(count);
  });
}

jlong OpenRandomAccess(JNIEnv* env, jclass /*type*/, jobjectArray paths, jbyteArray index,
                       jint max_record_bytes, jboolean allow_missing_shards) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jlong> {
    const RandomAccessOptions options = {.index = ToPath(env, index),
                                         .max_record_bytes = Limit(max_record_bytes),
                                         .allow_missing_shards = allow_missing_shards == JNI_TRUE};
    TENWIRE_ASSIGN_OR_RETURN(RandomAccessReader reader,
                             RandomAccessReader::OpenAll(ToPaths(env, paths), options));
    return ToHandle(std::make_unique<RandomAccessReader>(std::move(reader)));
  });
}

jlong Size(JNIEnv* /*env*/, jclass /*type*/, jlong handle) {
  return static_cast<jlong>(FromHandle<RandomAccessReader>(handle).size());
}

jbyteArray ReadAt(JNIEnv* env, jclass /*type*/, jlong handle, jlong index) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jbyteArray> {
    Buffer storage;
    TENWIRE_ASSIGN_OR_RETURN(
        const std::string_view record,
        FromHandle<RandomAccessReader>(handle).Read(static_cast<uint64_t>(index), storage));
    return ToBytes(env, record);
  });
}

}  // namespace

std::vector<JNINativeMethod> ReaderMethods() {
  return {
      Method("openReader", "([[BIZZZ[BJJ)J", Open),
      Method("readBatch", "(JLio/tenwire/Port;[B)I", ReadBatch),
      Method("readInto", "(JLio/tenwire/Port;[B)V", ReadInto),
      Method("setSchema", "(J[BI[Ljava/lang/Object;)V", SetSchema),
      Method("readColumns", "(JLio/tenwire/Port;IJ[Ljava/lang/Throwable;)[Ljava/lang/Object;",
             ReadColumns),
      Method("addToSample", "(JLio/tenwire/Port;JIJ)V", Sample),
      Method("findRun", "(Lio/tenwire/Port;JJJZ)[B", FindRun),
      Method("compression", "(J)I", CompressionOf),
      Method("tensorFlowMayLoseRecords", "(J)Z", MayLoseRecords),
      Method("freeReader", "(J)V", Free<Reader>),
      Method("findFiles", "([[BZ)[B", FindFiles),
      Method("count", "([B)J", Count),
      Method("writeIndex", "([B[BZZ)J", Index),
      Method("openRandomAccess", "([[B[BIZ)J", OpenRandomAccess),
      Method("size", "(J)J", Size),
      Method("readAt", "(JJ)[B", ReadAt),
      Method("freeRandomAccess", "(J)V", Free<RandomAccessReader>),
  };
}

}  // namespace tenwire::jni
