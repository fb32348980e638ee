"""Trains a Keras model from a loader. Takes a folder to write its data to."""

import sys
from pathlib import Path

import keras
import numpy as np

import tenwire

ROWS = 4096
BATCH_SIZE = 64


def main(path: Path) -> None:
    points = np.random.default_rng(0).normal(size=(ROWS, 4)).astype(np.float32)
    with tenwire.RecordWriter(path) as writer:
        writer.write_batch({"point": points, "label": points.sum(axis=1) > 0})

    model = keras.Sequential([keras.Input([4]), keras.layers.Dense(1, activation="sigmoid")])
    model.compile(keras.optimizers.Adam(0.05), "binary_crossentropy", metrics=["accuracy"])
    with tenwire.Loader(
        path,
        batch_size=BATCH_SIZE,
        epochs=None,
        shuffle_seed=1,
        transform=lambda batch: (batch["point"], batch["label"]),
    ) as loader:
        history = model.fit(iter(loader), epochs=3, steps_per_epoch=ROWS // BATCH_SIZE, verbose=0)
    print(f"accuracy {history.history['accuracy'][-1]:.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "points.tfrecord")
