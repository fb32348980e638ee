"""Generator of the conformance corpus for TensorProto, Example and TFRecord.

Inputs are spelled out in these modules or drawn from the seed. Verdicts and expected bytes
come from the installed TensorFlow and protobuf runtime. The same seed and the same library
versions give identical files.
"""

import os

# Load zlib before TensorFlow. Otherwise it binds to the copy of the library that TensorFlow
# exports, and records.py would check that copy against itself.
import zlib  # noqa: F401

# TensorFlow reads this when it is first imported, which the modules of this package do.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
