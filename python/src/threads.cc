#include "threads.h"

#include <atomic>

#include "errors.h"

namespace tenwire::python {
namespace {

std::atomic<uint64_t> forks = 0;

// The state of this thread while it is WithoutGil. Going back by it is safe even after the
// interpreter has ended, which looking it up is not.
thread_local PyThreadState* parked = nullptr;

void Unpark() { PyEval_RestoreThread(std::exchange(parked, nullptr)); }

}  // namespace

WithoutGil::WithoutGil() { parked = PyEval_SaveThread(); }
WithoutGil::~WithoutGil() { Unpark(); }

WithGil::WithGil() {
  if (parked != nullptr) {
    Unpark();
  } else {
    ensured_ = PyGILState_Ensure();
  }
}

WithGil::~WithGil() {
  if (ensured_) {
    PyGILState_Release(*ensured_);
  } else {
    parked = PyEval_SaveThread();
  }
}

Turns::Turn::Turn(Turns& turns) : turns_(turns) {
  if (turns.holder_ == std::this_thread::get_id()) {
    Raise(PyExc_RuntimeError, "this object was called from inside one of its own calls");
  }
  if (!turns.mutex_.try_lock()) Released([&] { turns.mutex_.lock(); });
  turns.holder_ = std::this_thread::get_id();
}

Turns::Turn::~Turn() {
  turns_.holder_ = {};
  turns_.mutex_.unlock();
}

uint64_t Forks() { return forks.load(std::memory_order_relaxed); }
void NoteFork() { ++forks; }

}  // namespace tenwire::python
