import io.tenwire.Batch;
import io.tenwire.Column;
import io.tenwire.DType;
import io.tenwire.FeatureSpec;
import io.tenwire.Loader;
import io.tenwire.LoaderOptions;
import io.tenwire.ModelSpec;
import io.tenwire.PredictRequest;
import io.tenwire.PredictResponse;
import io.tenwire.RecordReader;
import io.tenwire.RecordWriter;
import io.tenwire.Schema;
import io.tenwire.Tensor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The Java side of the live tests of batches: {@code columns|rewrite|serve OUT IN}. */
final class BatchBridge {
  /** As in test_batches.py. */
  private static final Schema SCHEMA =
      Schema.of(
          FeatureSpec.fixed("id", DType.INT64),
          FeatureSpec.fixed("box", DType.FLOAT, 2, 2).withDefault(Tensor.scalar(-1f)),
          FeatureSpec.fixed("name", DType.STRING).withDefault(Tensor.scalar("none")),
          FeatureSpec.variable("ids", DType.INT64),
          FeatureSpec.variable("words", DType.STRING),
          FeatureSpec.tensor("image", DType.HALF, 3, 2),
          FeatureSpec.fixed("frames", DType.FLOAT, 3).optional().inSteps(),
          FeatureSpec.variable("tokens", DType.INT64).inSteps());

  private BatchBridge() {}

  public static void main(String[] args) throws IOException {
    try (RecordWriter writer = RecordWriter.create(Path.of(args[1]))) {
      if (args[0].equals("serve")) {
        echoResponses(Path.of(args[2]), writer);
      } else {
        LoaderOptions options = LoaderOptions.DEFAULT.withBatchSize(1 << 20);
        boolean rewrite = args[0].equals("rewrite");
        try (Loader<Batch> loader =
            Loader.open(
                List.of(Path.of(args[2])), rewrite ? options : options.withSchema(SCHEMA))) {
          if (rewrite) {
            writer.write(loader.next());
          } else {
            writeParts(loader.next(), writer);
          }
        }
      }
      writer.commit();
    }
  }

  /** Writes the values, the offsets and the step offsets of each column, as tensors. */
  private static void writeParts(Batch batch, RecordWriter writer) throws IOException {
    for (String key : batch.keys()) {
      Column column = batch.column(key);
      writer.write(column.values());
      writer.write(Tensor.of(column.offsets() == null ? new long[0] : column.offsets()));
      writer.write(Tensor.of(column.stepOffsets() == null ? new long[0] : column.stepOffsets()));
    }
  }

  /**
   * Turns each response into a request to the same model, with its outputs as inputs and filter.
   */
  private static void echoResponses(Path in, RecordWriter writer) throws IOException {
    try (RecordReader reader = RecordReader.open(in)) {
      for (byte[] record : reader) {
        PredictResponse response = PredictResponse.parse(record);
        Map<String, Tensor> inputs = new HashMap<>();
        response.names().forEach(name -> inputs.put(name, response.output(name)));
        ModelSpec model = response.model();
        writer.write(PredictRequest.of(model, inputs, response.names().toArray(new String[0])));
      }
    }
  }
}
