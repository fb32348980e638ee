// The native methods behind RecordWriter.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "jvm.h"
#include "natives.h"
#include "port.h"
#include "tape.h"
#include "tenwire/batch_encoder.h"
#include "tenwire/record_writer.h"
#include "tenwire/status_macros.h"

namespace tenwire::jni {
namespace {

struct Writer {
  Port port;
  std::optional<RecordWriter> records;
  Tape tape;
  BatchEncoder encoder;
};

Writer& EnterWriter(JNIEnv* env, jlong handle, jobject port) {
  auto& writer = FromHandle<Writer>(handle);
  writer.port.Bind(env, port);
  return writer;
}

jlong Create(JNIEnv* env, jclass /*type*/, jbyteArray path, jboolean overwrite, jboolean sync,
             jint compression, jint level, jint threads, jint shards, jlong shard_bytes,
             jbyteArray suffix, jboolean index) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jlong> {
    const WriteOptions options = {
        .overwrite = overwrite == JNI_TRUE,
        .sync = sync == JNI_TRUE,
        .compression =
            compression < 0 ? std::nullopt : std::optional(static_cast<Compression>(compression)),
        .level = level,
        .threads = threads,
        .shards = shards,
        .shard_bytes = static_cast<uint64_t>(shard_bytes),
        .suffix = ToString(env, suffix),
        .index = index == JNI_TRUE};
    auto writer = std::make_unique<Writer>();
    TENWIRE_ASSIGN_OR_RETURN(writer->records,
                             path == nullptr ? RecordWriter::Create(writer->port, options)
                                             : RecordWriter::Create(ToPath(env, path), options));
    return ToHandle(std::move(writer));
  });
}

jlong Append(JNIEnv* env, jclass /*type*/, jbyteArray path, jobject port, jboolean sync,
             jboolean cut) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jlong> {
    auto writer = std::make_unique<Writer>();
    writer->port.Bind(env, port);
    const AppendOptions options = {.sync = sync == JNI_TRUE,
                                   .cut_incomplete_tail = writer->port.Handler(cut)};
    TENWIRE_ASSIGN_OR_RETURN(writer->records, RecordWriter::Append(ToPath(env, path), options));
    return ToHandle(std::move(writer));
  });
}

// The message of `status` if the writer can go on as if the call had not been made; else the error.
absl::StatusOr<jbyteArray> Refuse(JNIEnv* env, const Writer& writer, const absl::Status& status,
                                  bool nothing_lost) {
  if (!nothing_lost || !writer.records->status().ok() || !CheckJava(env).ok()) return status;
  return ToBytes(env, std::string(status.message()));
}

jbyteArray Write(JNIEnv* env, jclass /*type*/, jlong handle, jobject port, jbyteArray words,
                 jint size, jobjectArray references) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jbyteArray> {
    Writer& writer = EnterWriter(env, handle, port);
    Tape& tape = writer.tape;
    TENWIRE_RETURN_IF_ERROR(tape.Load(env, words, size, references));
    while (!tape.done()) {
      TENWIRE_RETURN_IF_ERROR(tape.NextRecord());
      absl::Status status = tape.message() == nullptr ? writer.records->Write(tape.raw())
                                                      : writer.records->Write(*tape.message());
      if (!status.ok()) return Refuse(env, writer, status, tape.done());
    }
    return jbyteArray{};
  });
}

jbyteArray WriteBatch(JNIEnv* env, jclass /*type*/, jlong handle, jobject port, jbyteArray words,
                      jint size, jobjectArray references) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jbyteArray> {
    Writer& writer = EnterWriter(env, handle, port);
    Tape& tape = writer.tape;
    TENWIRE_RETURN_IF_ERROR(tape.Load(env, words, size, references));
    if (DecodeOptions unused; tape.NextFlag()) {
      TENWIRE_ASSIGN_OR_RETURN(const Schema schema, tape.NextSchema(unused));
      writer.encoder.SetSchema(schema);
    }
    TENWIRE_ASSIGN_OR_RETURN(const std::vector<Column> columns, tape.NextColumns());
    const uint64_t before = writer.records->records();
    absl::Status status = writer.encoder.Write(columns, *writer.records);
    if (status.ok()) return jbyteArray{};
    return Refuse(env, writer, status, writer.records->records() == before);
  });
}

void Flush(JNIEnv* env, jclass /*type*/, jlong handle, jobject port) {
  Run(env, Blame::kFile, [&] { return EnterWriter(env, handle, port).records->Flush(); });
}

void Commit(JNIEnv* env, jclass /*type*/, jlong handle, jobject port) {
  Run(env, Blame::kFile, [&] { return EnterWriter(env, handle, port).records->Commit(); });
}

jbyteArray Keep(JNIEnv* env, jclass /*type*/, jlong handle, jobject port) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jbyteArray> {
    TENWIRE_ASSIGN_OR_RETURN(const std::filesystem::path kept,
                             EnterWriter(env, handle, port).records->Keep());
    return ToBytes(env, ToUtf8(kept));
  });
}

}  // namespace

std::vector<JNINativeMethod> WriterMethods() {
  return {
      Method("createWriter", "([BZZIIIIJ[BZ)J", Create),
      Method("appendWriter", "([BLio/tenwire/Port;ZZ)J", Append),
      Method("write", "(JLio/tenwire/Port;[BI[Ljava/lang/Object;)[B", Write),
      Method("writeBatch", "(JLio/tenwire/Port;[BI[Ljava/lang/Object;)[B", WriteBatch),
      Method("flush", "(JLio/tenwire/Port;)V", Flush),
      Method("commit", "(JLio/tenwire/Port;)V", Commit),
      Method("keep", "(JLio/tenwire/Port;)[B", Keep),
      Method("freeWriter", "(J)V", Free<Writer>),
  };
}

}  // namespace tenwire::jni
