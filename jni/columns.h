// Schemas and batches on their way to Java.

#ifndef TENWIRE_JNI_COLUMNS_H_
#define TENWIRE_JNI_COLUMNS_H_

#include <jni.h>

#include "absl/status/statusor.h"
#include "reply.h"
#include "tenwire/batch.h"
#include "tenwire/sample.h"
#include "tenwire/schema.h"

namespace tenwire::jni {

// As the `read` methods of their Java classes take them.
void AddSpec(const FeatureSpec& spec, Reply& reply);
void AddSchema(const Schema& schema, Reply& reply);
absl::StatusOr<jobjectArray> ToParts(JNIEnv* env, const Batch& batch);

// A negative count is the default sample.
inline SampleOptions ToSampleOptions(jlong records) {
  return records < 0 ? SampleOptions() : SampleOptions::OfRecords(static_cast<uint64_t>(records));
}

}  // namespace tenwire::jni

#endif  // TENWIRE_JNI_COLUMNS_H_
