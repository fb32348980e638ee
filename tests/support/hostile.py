"""Small record files that claim far more than they hold, each with the cause of its refusal."""

import gzip

from tests.support.examples import message
from tests.support.programs import frame_header, frames

ZEROS = gzip.compress(bytes(16 << 20))


def bomb(mebibytes):
    """One record of zeros, in gzip members. Nobody should get to its missing checksum."""
    return gzip.compress(frame_header(mebibytes << 20)) + ZEROS * (mebibytes // 16)


def claim(*shape):
    """An Example whose tensor `x` has one float, and says that all others equal it."""
    proto = message("TensorProto")
    proto.dtype = 1
    proto.float_val.append(1)
    for size in shape:
        proto.tensor_shape.dim.add(size=size)
    example = message("Example")
    example.features.feature["x"].bytes_list.value.append(proto.SerializeToString())
    return example.SerializeToString()


PAST_LIMITS = {
    "gzip bomb": (bomb(3072), "above the limit"),
    "false length": (frame_header(2**30) + b"short", "cut short"),
    "huge proto": (frames([claim(384, 2**20)]), "fill limit"),
    "tiny protos": (frames([claim(50 << 20)] * 256), "fill limit"),
}

# Within the limits, but not within a process of 1 GiB.
PAST_MEMORY = {"gzip bomb": bomb(2032), "proto": frames([claim(255 << 20)])}
