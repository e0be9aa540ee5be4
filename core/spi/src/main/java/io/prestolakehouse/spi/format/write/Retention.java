package io.prestolakehouse.spi.format.write;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.spi.format.read.Version;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Which versions of a table an {@link Expiry} must keep. */
public interface Retention {
    /** Versions from before this time may go. The default is for a caller who named no time. */
    Instant cutoff(Duration defaultAge);

    /** How many of the last versions stay whatever their age: at least one, or empty for the table's default. */
    Optional<Integer> retainLast();

    /** Versions that go whatever the other two say. */
    List<Version> versions();

    /** Fails if a version of this time is too young for anyone to remove. */
    void checkOldEnough(String version, Instant time);

    /** The error for a request that does not fit the table. */
    PrestoException invalid(String problem);
}
