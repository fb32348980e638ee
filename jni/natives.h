// The native methods of io.tenwire.Native, which documents them.

#ifndef TENWIRE_JNI_NATIVES_H_
#define TENWIRE_JNI_NATIVES_H_

#include <jni.h>

#include <vector>

namespace tenwire::jni {

std::vector<JNINativeMethod> BatchMethods();
std::vector<JNINativeMethod> LoaderMethods();
std::vector<JNINativeMethod> ParserMethods();
std::vector<JNINativeMethod> ReaderMethods();
std::vector<JNINativeMethod> SerializerMethods();
std::vector<JNINativeMethod> WriterMethods();

}  // namespace tenwire::jni

#endif  // TENWIRE_JNI_NATIVES_H_
