package io.prestolakehouse.procedures.compat;

import static com.google.common.base.Preconditions.checkArgument;

import com.facebook.presto.common.QualifiedObjectName;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.common.function.OperatorType;
import com.facebook.presto.common.function.SqlFunctionProperties;
import com.facebook.presto.common.type.BigintType;
import com.facebook.presto.common.type.DateTimeEncoding;
import com.facebook.presto.common.type.ParametricType;
import com.facebook.presto.common.type.StandardTypes;
import com.facebook.presto.common.type.TimestampWithTimeZoneType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.TypeParameter;
import com.facebook.presto.common.type.TypeSignature;
import com.facebook.presto.common.type.TypeWithName;
import com.facebook.presto.spi.function.ScalarOperator;
import com.facebook.presto.spi.function.SqlType;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The type of an argument that takes a date or a timestamp, with or without a zone. Its values are milliseconds since
 * 1970 in UTC.
 *
 * <p>Presto refuses to register a procedure that takes a timestamp with time zone, and its cast to that type would move
 * a plain timestamp by the session's offset unless {@code legacy_timestamp} is on. It coerces to a named type whatever it
 * coerces to the type beneath, but with the named type's own casts.
 */
public final class AnyTimestampType extends TypeWithName {
    public static final String NAME = "lakehouse_timestamp";

    public AnyTimestampType() {
        super(new QualifiedObjectName("lakehouse", "system", NAME), TimestampWithTimeZoneType.TIMESTAMP_WITH_TIME_ZONE);
    }

    /** The type manager of the C++ workers' sidecar finds a plugin's type only if it is parametric. */
    public static final class Unparameterized implements ParametricType {
        @Override
        public String getName() {
            return NAME;
        }

        @Override
        public Type createType(List<TypeParameter> parameters) {
            checkArgument(parameters.isEmpty(), "%s takes no parameter", NAME);
            return new AnyTimestampType();
        }
    }

    /** As in time travel, a plain timestamp is an instant already under {@code legacy_timestamp}, and in UTC otherwise. */
    public static final class Casts {
        private Casts() {}

        @ScalarOperator(OperatorType.CAST)
        @SqlType(NAME)
        public static long fromTimestamp(@SqlType(StandardTypes.TIMESTAMP) long millis) {
            return millis;
        }

        @ScalarOperator(OperatorType.CAST)
        @SqlType(NAME)
        public static long fromZoned(@SqlType(StandardTypes.TIMESTAMP_WITH_TIME_ZONE) long packed) {
            return DateTimeEncoding.unpackMillisUtc(packed);
        }

        @ScalarOperator(OperatorType.CAST)
        @SqlType(NAME)
        @SuppressWarnings("deprecation") // deprecated, yet the default
        public static long fromDate(SqlFunctionProperties session, @SqlType(StandardTypes.DATE) long days) {
            ZoneId zone = session.isLegacyTimestamp()
                    ? ZoneId.of(session.getTimeZoneKey().getId())
                    : ZoneOffset.UTC;
            return LocalDate.ofEpochDay(days).atStartOfDay(zone).toInstant().toEpochMilli();
        }
    }

    @Override
    public TypeSignature getTypeSignature() {
        return new TypeSignature(NAME);
    }

    @Override
    public String getDisplayName() {
        return NAME;
    }

    @Override
    public @Nullable Object getObjectValue(SqlFunctionProperties properties, Block block, int position) {
        return block.isNull(position) ? null : getLong(block, position);
    }

    /** The registry of procedures asks this to learn the Java type of an argument, and knows only a few types. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AnyTimestampType || other instanceof BigintType;
    }

    @Override
    public int hashCode() {
        return NAME.hashCode();
    }

    @Override
    public String toString() {
        return NAME;
    }
}
