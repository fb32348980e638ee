/** Writes and reads TensorProto, Example and TFRecord without TensorFlow. */
module io.tenwire {
  exports io.tenwire;
}
