package io.tenwire.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a tensor column declares, such as {@code uint8[28, -1]} or {@code steps of float32[3]}. */
final class TensorType implements Serializable {
  /** The key in a column's metadata. */
  static final String METADATA = "tenwire.tensor";

  private static final long serialVersionUID = 1;
  private static final String STEPS = "steps of ";
  private static final String SIZE = "\\s*(?:-1|\\d{1,9})\\s*";
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(" + STEPS + ")?(\\w+)\\s*\\[(" + SIZE + "(?:," + SIZE + ")*|)]",
          Pattern.CASE_INSENSITIVE);

  final Element element;
  final long[] shape; // With -1 where it varies.
  final boolean inSteps;

  TensorType(Element element, long[] shape, boolean inSteps) {
    this.element = element;
    this.shape = shape;
    this.inSteps = inSteps;
  }

  static TensorType parse(String text, String place) {
    Matcher parts = SYNTAX.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          place + " must be a dtype and a shape, such as uint8[28, -1], not \"" + text + "\"");
    }
    for (Element element : Element.values()) {
      if (element.name().equalsIgnoreCase(parts.group(2))) {
        long[] shape =
            Arrays.stream(parts.group(3).split(","))
                .filter(size -> !size.isEmpty())
                .mapToLong(size -> Long.parseLong(size.strip()))
                .toArray();
        return new TensorType(element, shape, parts.group(1) != null);
      }
    }
    throw new IllegalArgumentException(
        place
            + ": the dtype "
            + parts.group(2)
            + " is none of "
            + Arrays.toString(Element.values()));
  }

  long unknownSizes() {
    return Arrays.stream(shape).filter(size -> size < 0).count();
  }

  @Override
  public String toString() {
    return (inSteps ? STEPS : "") + element + Arrays.toString(shape);
  }
}
