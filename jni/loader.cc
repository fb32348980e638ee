// The native methods behind Loader. Its workers move each batch to the Java heap and transform it
// there, so the caller only picks up the result.

#include "tenwire/loader.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "columns.h"
#include "jvm.h"
#include "natives.h"
#include "tape.h"
#include "tenwire/status_macros.h"

namespace tenwire::jni {
namespace {

// Null on a thread that is not attached.
JNIEnv* EnvOf(JavaVM* vm) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8);
  return env;
}

// A global reference. Its last owner is always a worker or a Java thread.
using Shared = std::shared_ptr<_jobject>;

Shared Share(JavaVM* vm, jobject object) {
  jobject global = EnvOf(vm)->NewGlobalRef(object);
  if (global == nullptr) throw std::bad_alloc();
  return {global, [vm](jobject owned) { EnvOf(vm)->DeleteGlobalRef(owned); }};
}

// Carries a Java exception from a worker to the caller.
struct Thrown {
  Shared throwable;
};

// A worker never returns to Java, so nothing else would free its local references.
class LocalFrame {
 public:
  explicit LocalFrame(JNIEnv* env) : env_(env) {
    if (env->PushLocalFrame(16) == 0) return;
    env->ExceptionClear();
    throw std::bad_alloc();
  }
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  ~LocalFrame() { env_->PopLocalFrame(nullptr); }

 private:
  JNIEnv* env_;
};

void ThrowIfJavaFailed(JavaVM* vm, JNIEnv* env) {
  if (jthrowable thrown = env->ExceptionOccurred()) {
    env->ExceptionClear();
    throw Thrown{Share(vm, thrown)};
  }
}

// Passes each skipped range to Loader.Step.report, on the Java thread that calls Next.
struct SkipReporter {
  absl::Status operator()(const SkippedRange& range) const {
    JNIEnv* env = EnvOf(vm);
    const LocalFrame frame(env);
    const absl::StatusOr<jbyteArray> reply =
        Reply().Text(range.file).Word(range.offset).Word(range.size).Text(range.cause).ToJava(env);
    if (reply.ok()) env->CallVoidMethod(step.get(), report, *reply);
    ThrowIfJavaFailed(vm, env);
    return reply.status();
  }

  JavaVM* vm;
  Shared step;
  jmethodID report;
};

struct Step {
  absl::Status operator()(Batch& batch, uint64_t seed) const {
    JNIEnv* env = EnvOf(vm);
    if (env == nullptr) return absl::ResourceExhaustedError("a worker could not join the JVM");
    const LocalFrame frame(env);
    absl::Status status = Apply(env, batch, seed);
    ThrowIfJavaFailed(vm, env);
    return status;
  }

  absl::Status Apply(JNIEnv* env, Batch& batch, uint64_t seed) const {
    TENWIRE_ASSIGN_OR_RETURN(jobjectArray parts, ToParts(env, batch));
    batch.Attach(nullptr, 0, /*instead=*/true);
    TENWIRE_ASSIGN_OR_RETURN(jlongArray size, ToLongs(env, {0}));
    jobject result =
        env->CallObjectMethod(step.get(), apply, parts, static_cast<jlong>(seed), size);
    TENWIRE_RETURN_IF_ERROR(CheckJava(env));
    jlong bytes = 0;
    env->GetLongArrayRegion(size, 0, 1, &bytes);
    batch.Attach(Share(vm, result),
                 bytes < 0 ? std::nullopt : std::optional(static_cast<uint64_t>(bytes)));
    return absl::OkStatus();
  }

  JavaVM* vm;
  Shared step;
  jmethodID apply;
};

void RunAttached(JavaVM* vm, absl::FunctionRef<void()> work) {
  JavaVMAttachArgs thread = {JNI_VERSION_1_8, const_cast<char*>("tenwire-loader"), nullptr};
  void* env = nullptr;
  const bool attached = vm->AttachCurrentThreadAsDaemon(&env, &thread) == JNI_OK;
  work();
  if (attached) vm->DetachCurrentThread();
}

// In the order of LoaderOptions.java.
absl::StatusOr<LoaderOptions> NextOptions(Tape& tape) {
  const auto count = [&] { return static_cast<uint64_t>(tape.NextWord()); };
  LoaderOptions options;
  options.decoding.spec_syntax = SpecSyntax::kJava;
  if (tape.NextFlag()) {
    TENWIRE_ASSIGN_OR_RETURN(options.schema, tape.NextSchema(options.decoding));
  }
  options.batch_size = count();
  options.drop_remainder = tape.NextFlag();
  options.epochs = count();
  if (options.epochs == std::numeric_limits<jlong>::max()) options.epochs = LoaderOptions::kEndless;
  if (const int64_t workers = tape.NextWord(); workers >= 0)
    options.workers = static_cast<int>(workers);
  const bool shuffles = tape.NextFlag();
  if (const uint64_t seed = count(); shuffles) options.shuffle_seed = seed;
  options.shuffle_bytes = count();
  options.shard = count();
  options.shards = count();
  if (const uint64_t budget = count(); budget != UINT64_MAX) options.memory_budget = budget;
  options.position = tape.NextText();
  options.max_record_bytes = count();
  options.allow_missing_shards = tape.NextFlag();
  options.equal_shards = tape.NextFlag();
  return options;
}

jlong OpenLoader(JNIEnv* env, jclass /*type*/, jobjectArray paths, jbyteArray words, jint size,
                 jobjectArray references, jobject step) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jlong> {
    Tape tape;
    TENWIRE_RETURN_IF_ERROR(tape.Load(env, words, size, references));
    TENWIRE_ASSIGN_OR_RETURN(LoaderOptions options, NextOptions(tape));
    JavaVM* vm = nullptr;
    env->GetJavaVM(&vm);
    jmethodID apply = env->GetMethodID(env->GetObjectClass(step), "apply",
                                       "([Ljava/lang/Object;J[J)Ljava/lang/Object;");
    if (apply == nullptr) return JavaException();
    options.random_transform = Step{vm, Share(vm, step), apply};
    if (/*salvage=*/tape.NextFlag()) {
      jmethodID report = env->GetMethodID(env->GetObjectClass(step), "report", "([B)V");
      if (report == nullptr) return JavaException();
      options.salvage = SkipReporter{vm, Share(vm, step), report};
    }
    options.around_worker = [vm](absl::FunctionRef<void()> work) { RunAttached(vm, work); };
    TENWIRE_ASSIGN_OR_RETURN(Loader loader, Loader::Open(ToPaths(env, paths), std::move(options)));
    return ToHandle(std::make_unique<Loader>(std::move(loader)));
  });
}

jboolean Await(JNIEnv* env, jclass /*type*/, jlong handle, jint millis) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jboolean> {
    return FromHandle<Loader>(handle).WaitFor(std::chrono::milliseconds(millis)) ? JNI_TRUE
                                                                                 : JNI_FALSE;
  });
}

void StartNextPass(JNIEnv* env, jclass /*type*/, jlong handle) {
  Run(env, Blame::kArgument, [&] {
    FromHandle<Loader>(handle).StartNextPass();
    return absl::OkStatus();
  });
}

void SetEpoch(JNIEnv* env, jclass /*type*/, jlong handle, jlong epoch) {
  Run(env, Blame::kArgument, [&] {
    FromHandle<Loader>(handle).SetEpoch(static_cast<uint64_t>(epoch));
    return absl::OkStatus();
  });
}

void SeekLoader(JNIEnv* env, jclass /*type*/, jlong handle, jbyteArray position) {
  Run(env, Blame::kArgument,
      [&] { return FromHandle<Loader>(handle).Seek(ToString(env, position)); });
}

jlong CountBatches(JNIEnv* env, jclass /*type*/, jlong handle) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jlong> {
    TENWIRE_ASSIGN_OR_RETURN(const uint64_t count, FromHandle<Loader>(handle).CountBatches());
    return static_cast<jlong>(std::min<uint64_t>(count, std::numeric_limits<jlong>::max()));
  });
}

jobject Next(JNIEnv* env, jclass /*type*/, jlong handle) {
  return Call(env, Blame::kFile, [&]() -> absl::StatusOr<jobject> {
    try {
      TENWIRE_ASSIGN_OR_RETURN(const std::optional<Batch> batch, FromHandle<Loader>(handle).Next());
      return batch ? env->NewLocalRef(static_cast<jobject>(batch->attachment().get())) : nullptr;
    } catch (const Thrown& thrown) {
      env->Throw(static_cast<jthrowable>(thrown.throwable.get()));
      return JavaException();
    }
  });
}

jbyteArray SchemaOf(JNIEnv* env, jclass /*type*/, jlong handle) {
  return Call(env, Blame::kFile, [&] {
    Reply reply;
    AddSchema(FromHandle<Loader>(handle).schema(), reply);
    return reply.ToJava(env);
  });
}

jbyteArray StateOf(JNIEnv* env, jclass /*type*/, jlong handle) {
  return Call(env, Blame::kFile, [&] {
    const Loader& loader = FromHandle<Loader>(handle);
    return Reply()
        .Text(loader.position())
        .Word(loader.epoch())
        .Word(loader.peak_memory())
        .Word(loader.skipped_range_count())
        .ToJava(env);
  });
}

}  // namespace

std::vector<JNINativeMethod> LoaderMethods() {
  return {
      Method("openLoader", "([[B[BI[Ljava/lang/Object;Lio/tenwire/Loader$Step;)J", OpenLoader),
      Method("awaitBatch", "(JI)Z", Await),
      Method("nextBatch", "(J)Ljava/lang/Object;", Next),
      Method("startNextPass", "(J)V", StartNextPass),
      Method("setEpoch", "(JJ)V", SetEpoch),
      Method("seekLoader", "(J[B)V", SeekLoader),
      Method("countBatches", "(J)J", CountBatches),
      Method("loaderSchema", "(J)[B", SchemaOf),
      Method("loaderState", "(J)[B", StateOf),
      Method("freeLoader", "(J)V", Free<Loader>),
  };
}

}  // namespace tenwire::jni
