#include <jni.h>

#include <exception>

#include "jvm.h"
#include "natives.h"
#include "port.h"

namespace jni = tenwire::jni;

namespace {

// The two sides share layouts that no signature shows.
bool IsSameRelease(JNIEnv* env, jclass native_class) {
  jmethodID check = env->GetStaticMethodID(native_class, "checkVersion", "(Ljava/lang/String;)V");
  jstring version = check == nullptr ? nullptr : env->NewStringUTF(TENWIRE_VERSION);
  if (version != nullptr) env->CallStaticVoidMethod(native_class, check, version);
  return env->ExceptionCheck() == JNI_FALSE;
}

}  // namespace

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) try {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  jclass native_class = env->FindClass("io/tenwire/Native");
  if (native_class == nullptr || !IsSameRelease(env, native_class) ||
      !jni::FindCallbacks(env, native_class) || !jni::Port::FindMethods(env)) {
    return JNI_ERR;
  }
  for (const auto& methods :
       {jni::BatchMethods(), jni::LoaderMethods(), jni::ParserMethods(), jni::ReaderMethods(),
        jni::SerializerMethods(), jni::WriterMethods()}) {
    if (env->RegisterNatives(native_class, methods.data(), static_cast<jint>(methods.size())) !=
        0) {
      return JNI_ERR;
    }
  }
  return JNI_VERSION_1_8;
} catch (const std::exception&) {
  return JNI_ERR;
}
