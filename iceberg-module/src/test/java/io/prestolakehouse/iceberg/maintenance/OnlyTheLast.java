package io.prestolakehouse.iceberg.maintenance;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.spi.format.read.Version;
import io.prestolakehouse.spi.format.write.Retention;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Keeps the last snapshot of each branch, whatever the ages. */
public final class OnlyTheLast implements Retention {
    @Override
    public Instant cutoff(Duration defaultAge) {
        return Instant.now().plus(defaultAge);
    }

    @Override
    public Optional<Integer> retainLast() {
        return Optional.of(1);
    }

    @Override
    public List<Version> versions() {
        return List.of();
    }

    @Override
    public void checkOldEnough(String version, Instant time) {}

    @Override
    public PrestoException invalid(String problem) {
        return new PrestoException(StandardErrorCode.INVALID_ARGUMENTS, problem);
    }
}
