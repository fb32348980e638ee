/**
 * TensorFlow's data formats, without TensorFlow.
 *
 * <p>{@link io.tenwire.Tensor} and {@link io.tenwire.Example} are plain values with no native state
 * and nothing to close. {@link io.tenwire.RecordWriter} and {@link io.tenwire.RecordReader} write
 * and read TFRecord files. The native library is inside the jar and loads by itself.
 *
 * <p>Bad arguments and malformed messages throw {@link java.lang.IllegalArgumentException}; file
 * errors throw {@link java.io.IOException}. No method accepts {@code null}.
 */
package io.tenwire;
