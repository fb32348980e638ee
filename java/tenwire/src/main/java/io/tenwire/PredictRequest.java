package io.tenwire;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A {@code tensorflow.serving.PredictRequest}, for any gRPC client that takes raw bytes. The method
 * is {@code tensorflow.serving.PredictionService/Predict}. Has no native state, and borrows what
 * its tensors borrow.
 */
public final class PredictRequest extends Message {
  private final ModelSpec model;
  private final Map<String, Tensor> inputs;
  private final List<String> outputFilter;

  private PredictRequest(ModelSpec model, Map<String, Tensor> inputs, List<String> outputFilter) {
    this.model = Objects.requireNonNull(model, "model");
    this.inputs = Map.copyOf(inputs);
    this.outputFilter = outputFilter;
  }

  /**
   * Makes a request.
   *
   * @param model whom to ask
   * @param inputs the tensors, by the names in the signature
   * @param outputFilter the outputs to return; none for all
   * @return the request
   */
  public static PredictRequest of(
      ModelSpec model, Map<String, Tensor> inputs, String... outputFilter) {
    return new PredictRequest(model, inputs, List.of(outputFilter));
  }

  @Override
  void record(Tape tape) {
    model.describe(tape.word(Tape.REQUEST));
    tape.word(inputs.size());
    inputs.forEach((name, tensor) -> tensor.describe(tape.text(name)));
    tape.word(outputFilter.size());
    outputFilter.forEach(tape::text);
  }
}
