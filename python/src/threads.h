// The GIL, the interpreter's end, and fork.

#ifndef TENWIRE_PYTHON_SRC_THREADS_H_
#define TENWIRE_PYTHON_SRC_THREADS_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "python.h"

namespace tenwire::python {

// Work on fewer bytes keeps the GIL, since getting it back from a busy thread takes milliseconds.
inline constexpr uint64_t kRealWork = uint64_t{64} << 10;

// Releases the GIL while it lives.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();
};

// Holds the GIL while it lives, on any thread.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  std::optional<PyGILState_STATE> ensured_;  // Unless the thread was WithoutGil.
};

// Runs `work`, without the GIL if it is on enough bytes.
template <typename Work>
auto Released(Work work, uint64_t bytes = kRealWork) {
  if (bytes < kRealWork) return work();
  const WithoutGil released;
  return work();
}

// Something that holds Python objects, for owners that may let go of it on any thread.
template <typename T>
std::shared_ptr<T> Share(T value) {
  return {new T(std::move(value)), [](T* shared) {
            if (Py_IsInitialized() == 0) return;
            const WithGil gil;
            delete shared;
          }};
}

// Lets one thread at a time use an object whose methods release the GIL.
class Turns {
 public:
  // Waits for the other threads. Throws if this thread is in a call already. Needs the GIL.
  class Turn {
   public:
    explicit Turn(Turns& turns);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Turns& turns_;
  };

 private:
  std::mutex mutex_;
  std::thread::id holder_;
};

// Counts the forks that led to this process. The package calls NoteFork in each child.
uint64_t Forks();
void NoteFork();

// Owns an object that only its own process may use or destroy. In a forked child its threads are
// gone, its locks may be held for good, and its files are still the parent's.
template <typename T>
class ProcessLocal {
 public:
  ProcessLocal() = default;
  explicit ProcessLocal(std::unique_ptr<T> object) : object_(std::move(object)) {}
  ProcessLocal(ProcessLocal&&) = default;
  ProcessLocal& operator=(ProcessLocal&&) = delete;
  ~ProcessLocal() {
    if (inherited()) Abandon();
  }

  bool inherited() const { return forks_ != Forks(); }
  T* operator->() const { return object_.get(); }
  T& operator*() const { return *object_; }

  // Leaves the object as it is, for good.
  void Abandon() { static_cast<void>(object_.release()); }  // NOLINT(bugprone-unused-return-value)

 private:
  std::unique_ptr<T> object_;
  uint64_t forks_ = Forks();
};

}  // namespace tenwire::python

#endif  // TENWIRE_PYTHON_SRC_THREADS_H_
