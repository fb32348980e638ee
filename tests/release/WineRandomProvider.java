import java.security.Provider;
import java.security.SecureRandomSpi;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The default SecureRandom for tests under Wine 8. Java 25 seeds its own from the list of network
 * interfaces, through a function that Wine 8 lacks. The tests use it only for temporary file names.
 */
public final class WineRandomProvider extends Provider {
  private static final long serialVersionUID = 1;

  public WineRandomProvider() {
    super("WineRandom", "1", "An insecure SecureRandom for tests");
    put("SecureRandom.WineRandom", Generator.class.getName());
  }

  /** Delegates to ThreadLocalRandom. */
  public static final class Generator extends SecureRandomSpi {
    private static final long serialVersionUID = 1;

    @Override
    protected void engineSetSeed(byte[] seed) {}

    @Override
    protected void engineNextBytes(byte[] bytes) {
      ThreadLocalRandom.current().nextBytes(bytes);
    }

    @Override
    protected byte[] engineGenerateSeed(int size) {
      byte[] seed = new byte[size];
      engineNextBytes(seed);
      return seed;
    }
  }
}
