package io.prestolakehouse.runtime.procedure;

import com.facebook.airlift.units.Duration;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.session.PropertyMetadata;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.procedure.Arguments;
import java.time.Instant;
import java.util.Optional;

/** How old something must be before a procedure may remove it. A session can override what the catalog says. */
public record MinimumAge(String procedure, String catalogProperty, Duration configured) {
    public static final String OLDER_THAN = "older_than";

    public static MinimumAge ofVersions(CleanupConfig config) {
        return new MinimumAge("expire_snapshots", CleanupConfig.EXPIRY_MIN_AGE, config.getExpiryMinAge());
    }

    public static MinimumAge ofOrphans(CleanupConfig config) {
        return new MinimumAge("remove_orphan_files", CleanupConfig.ORPHAN_MIN_AGE, config.getOrphanMinAge());
    }

    public PropertyMetadata<String> sessionProperty() {
        return PropertyMetadata.stringProperty(
                sessionName(),
                "The age below which " + procedure + " removes nothing, such as 12h or 0s",
                configured.toString(),
                false);
    }

    /** The argument {@code older_than}, which must be old enough, or else the default, which is made so. */
    public Instant cutoff(QueryContext context, Arguments arguments, long defaultAgeMillis) {
        Optional<Instant> given = arguments.optional(OLDER_THAN, Instant.class);
        given.ifPresent(time -> check(context, arguments, OLDER_THAN, time));
        return given.orElseGet(() ->
                Instant.now().minusMillis(Math.max(defaultAgeMillis, in(context).toMillis())));
    }

    /** Without a minimum even a time in the future passes, which is how scripts say "everything". */
    public void check(QueryContext context, Arguments arguments, String subject, Instant time) {
        Duration age = in(context);
        if (isWithin(age, time)) {
            throw arguments.invalid(
                    "%s (%s) is within the minimum age of %s, so table %s was left as it is. If no running query or write can need such recent files, lower the session property %s or the catalog property %s"
                            .formatted(subject, time, age, arguments.table(), sessionName(), catalogProperty));
        }
    }

    /** Why something of this time must stay, to follow "it is". Empty if it may go. */
    public Optional<String> objection(QueryContext context, Instant time) {
        Duration age = in(context);
        return isWithin(age, time)
                ? Optional.of(
                        "within the minimum age of %s. If no running query or write can need such recent files, lower the session property %s or the catalog property %s"
                                .formatted(age, sessionName(), catalogProperty))
                : Optional.empty();
    }

    private static boolean isWithin(Duration age, Instant time) {
        return age.toMillis() > 0 && time.isAfter(Instant.now().minusMillis(age.toMillis()));
    }

    private Duration in(QueryContext context) {
        String text = context.property(sessionName(), String.class).orElseThrow();
        try {
            return Duration.valueOf(text);
        } catch (IllegalArgumentException e) {
            throw new PrestoException(
                    StandardErrorCode.INVALID_SESSION_PROPERTY,
                    "Session property %s is '%s' but must be a duration such as 12h or 0s"
                            .formatted(sessionName(), text),
                    e);
        }
    }

    private String sessionName() {
        return procedure + "_min_age";
    }
}
