package io.tenwire;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** Iterates over what a method returns until it returns null. */
final class Lookahead<T> implements Iterator<T> {
  interface Source<T> {
    T next() throws IOException;
  }

  private final Source<T> source;
  private final String ending;
  private T next;

  Lookahead(Source<T> source, String ending) {
    this.source = source;
    this.ending = ending;
  }

  @Override
  public boolean hasNext() {
    try {
      if (next == null) {
        next = source.next();
      }
      return next != null;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException(ending);
    }
    T taken = next;
    next = null;
    return taken;
  }
}
