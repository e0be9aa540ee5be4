package io.prestolakehouse.spi.procedure;

import com.facebook.presto.common.type.StandardTypes;
import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.spi.format.read.Version;
import java.util.Optional;

/**
 * The two arguments by which a procedure takes one version: as a number, or as a string with its digits or its name.
 * One argument cannot take both: Presto asks {@code TypeCoercer} before it looks for a cast, whose fixed rules give a
 * number and a string no common type, named or not. Nor does it overload procedures.
 */
public final class VersionArguments {
    private static final String NUMBER = "snapshot_id";
    private static final String TEXT = "version";

    private VersionArguments() {}

    public static Procedure.Argument number() {
        return SystemProcedure.optional(NUMBER, StandardTypes.BIGINT);
    }

    public static Procedure.Argument text() {
        return SystemProcedure.optional(TEXT, StandardTypes.VARCHAR);
    }

    public static Optional<Version> optional(Arguments arguments) {
        return arguments.version(NUMBER, TEXT);
    }

    public static Version required(Arguments arguments) {
        return optional(arguments)
                .orElseThrow(() -> arguments.invalid("%s must not be NULL unless %s is given".formatted(NUMBER, TEXT)));
    }
}
