package io.prestolakehouse.spi.format.read;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;

/**
 * A point in a table's history, as SQL names it.
 *
 * @param before true for {@code BEFORE}, false for {@code AS OF}
 */
public record Version(
        @JsonProperty("kind") Kind kind,
        @JsonProperty("text") String text,
        @JsonProperty("before") boolean before) {
    @JsonCreator
    public Version {}

    public enum Kind {
        /** A bigint, or the digits in {@code "t@123"}. */
        NUMBER,
        /** A varchar: the name of a branch or tag, or the digits of a number. */
        NAME,
        /** Milliseconds since 1970 in UTC. */
        TIME
    }

    public static Version number(long number, boolean before) {
        return new Version(Kind.NUMBER, Long.toString(number), before);
    }

    public static Version name(String name, boolean before) {
        return new Version(Kind.NAME, name, before);
    }

    public static Version time(long epochMillis, boolean before) {
        return new Version(Kind.TIME, Long.toString(epochMillis), before);
    }

    /** The number or the milliseconds. */
    public long asLong() {
        return Long.parseLong(text);
    }

    @Override
    public String toString() {
        return (before ? "before " : "as of ")
                + (kind == Kind.TIME ? Instant.ofEpochMilli(asLong()).toString() : text);
    }
}
