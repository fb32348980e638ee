#ifndef TENWIRE_SRC_EXAMPLE_BATCH_MEMORY_H_
#define TENWIRE_SRC_EXAMPLE_BATCH_MEMORY_H_

#include <forward_list>
#include <string>
#include <utility>

#include "base/block_pool.h"
#include "tenwire/batch.h"
#include "tenwire/schema.h"

namespace tenwire {

// What the columns of a Batch point into.
struct Batch::Memory {
  std::optional<Schema> schema;  // For the keys.
  internal::Block scalars;
  internal::Block lists;
  std::forward_list<std::pair<std::string, Tensor>> added;
};

}  // namespace tenwire

#endif  // TENWIRE_SRC_EXAMPLE_BATCH_MEMORY_H_
