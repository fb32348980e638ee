package io.tenwire;

import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/** Names a model of TensorFlow Serving. Immutable. */
public final class ModelSpec {
  private final String name;
  private final String signature;
  private final Long version; // At most one of these two is not null.
  private final String versionLabel;

  private ModelSpec(String name, String signature, Long version, String versionLabel) {
    this.name = Objects.requireNonNull(name, "name");
    this.signature = Objects.requireNonNull(signature, "signature");
    this.version = version;
    this.versionLabel = versionLabel;
  }

  /**
   * Names the default signature of a model's latest version.
   *
   * @param name the model's name
   * @return the model
   */
  public static ModelSpec of(String name) {
    return new ModelSpec(name, "", null, null);
  }

  /**
   * Chooses a signature.
   *
   * @param signature its name
   * @return the changed model
   */
  public ModelSpec withSignature(String signature) {
    return new ModelSpec(name, signature, version, versionLabel);
  }

  /**
   * Chooses a version by its number, in place of a label.
   *
   * @param version the number
   * @return the changed model
   */
  public ModelSpec withVersion(long version) {
    return new ModelSpec(name, signature, version, null);
  }

  /**
   * Chooses a version by its label, in place of a number.
   *
   * @param label the label
   * @return the changed model
   */
  public ModelSpec withVersionLabel(String label) {
    return new ModelSpec(name, signature, null, Objects.requireNonNull(label, "label"));
  }

  /**
   * Returns the model's name.
   *
   * @return the name
   */
  public String name() {
    return name;
  }

  /**
   * Returns the signature's name.
   *
   * @return empty for the default one
   */
  public String signature() {
    return signature;
  }

  /**
   * Returns the version's number.
   *
   * @return the number, if there is one
   */
  public OptionalLong version() {
    return version == null ? OptionalLong.empty() : OptionalLong.of(version);
  }

  /**
   * Returns the version's label.
   *
   * @return the label, if there is one
   */
  public Optional<String> versionLabel() {
    return Optional.ofNullable(versionLabel);
  }

  static ModelSpec read(Reply reply) {
    return new ModelSpec(
        reply.text(), reply.text(), reply.flag() ? reply.word() : null, reply.text());
  }

  void describe(Tape tape) {
    tape.text(name).text(signature).flag(version != null).word(version().orElse(0));
    tape.flag(versionLabel != null).text(versionLabel().orElse(""));
  }
}
