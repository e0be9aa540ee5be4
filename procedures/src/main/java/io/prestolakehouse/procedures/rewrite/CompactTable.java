package io.prestolakehouse.procedures.rewrite;

import static com.facebook.presto.common.type.StandardTypes.BOOLEAN;
import static com.facebook.presto.common.type.StandardTypes.VARCHAR;
import static io.prestolakehouse.spi.procedure.SystemProcedure.optional;

import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.runtime.rewrite.RewriteRequest;
import io.prestolakehouse.spi.procedure.Arguments;
import io.prestolakehouse.spi.procedure.SystemProcedure;
import io.prestolakehouse.spi.schema.DataType;
import java.util.List;

/** Folds Iceberg's deletes or Hudi's logs into the files that they apply to, and merges small files. */
public final class CompactTable implements RewriteProcedure {
    private static final String MERGE_SMALL_FILES = "merge_small_files";

    @Override
    public String name() {
        return "compact_table";
    }

    @Override
    public List<Procedure.Argument> arguments() {
        return SystemProcedure.tableAnd(optional(FILTER, VARCHAR), optional(MERGE_SMALL_FILES, BOOLEAN));
    }

    @Override
    public RewriteRequest request(Arguments arguments, DataType.Struct columns) {
        return arguments.optional(MERGE_SMALL_FILES, Boolean.class).orElse(true)
                ? RewriteRequest.MERGING_COMPACTION
                : RewriteRequest.COMPACTION;
    }
}
