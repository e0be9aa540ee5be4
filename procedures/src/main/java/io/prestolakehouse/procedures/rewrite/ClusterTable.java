package io.prestolakehouse.procedures.rewrite;

import static com.facebook.presto.common.type.StandardTypes.BOOLEAN;
import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static com.google.common.base.Preconditions.checkArgument;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.airlift.units.DataSize;
import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.spi.format.maintain.RewriteKind;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.schema.DataType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** Sorts the rows of each partition along a line or a curve, and merges small files. */
public final class ClusterTable implements RewriteProcedure {
    public static final String COLUMNS = "columns";
    public static final String STRATEGY = "strategy";
    public static final String TARGET_FILE_SIZE = "target_file_size";

    private static final String REWRITE_ALL = "rewrite_all";

    @Override
    public String name() {
        return "cluster_table";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(
                optional(COLUMNS, "array(varchar)"),
                optional(STRATEGY, VARCHAR),
                optional(FILTER, VARCHAR),
                optional(TARGET_FILE_SIZE, VARCHAR),
                optional(REWRITE_ALL, BOOLEAN));
    }

    @Override
    public RewriteRequest request(Arguments arguments, DataType.Struct columns) {
        boolean all = arguments.optional(REWRITE_ALL, Boolean.class).orElse(false);
        return new RewriteRequest(
                RewriteKind.CLUSTER,
                new ClusterOrderParser(arguments, columns)
                        .parse(arguments.list(COLUMNS, String.class), arguments.optional(STRATEGY, String.class)),
                fileBytes(arguments),
                new RewriteRequest.Choice(all, 1, OptionalLong.empty(), OptionalLong.empty()));
    }

    public static OptionalLong fileBytes(Arguments arguments) {
        Optional<String> size = arguments.optional(TARGET_FILE_SIZE, String.class);
        try {
            // Presto's spelling of the units is B, kB, MB and so on.
            Optional<Long> bytes = size.map(text -> DataSize.valueOf(
                            text.strip().toUpperCase(Locale.ROOT).replace("KB", "kB"))
                    .toBytes());
            checkArgument(bytes.orElse(1L) > 0, "no bytes");
            return bytes.map(OptionalLong::of).orElse(OptionalLong.empty());
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw arguments.invalid(
                    "%s is '%s' but must be a size such as '100MB'".formatted(TARGET_FILE_SIZE, size.orElseThrow()));
        }
    }
}
