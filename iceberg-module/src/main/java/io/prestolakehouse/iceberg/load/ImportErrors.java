package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.storage.Location;

/** The refusals of files. The procedure adds the table's name. */
final class ImportErrors {
    private ImportErrors() {}

    static PrestoException invalid(String problem) {
        return new PrestoException(StandardErrorCode.INVALID_PROCEDURE_ARGUMENT, problem);
    }

    static PrestoException unsupported(String problem) {
        return new PrestoException(StandardErrorCode.NOT_SUPPORTED, problem);
    }

    static PrestoException disagrees(Location file, String problem) {
        return new PrestoException(
                LakehouseErrorCode.LAKEHOUSE_SCHEMA_MISMATCH, "File %s disagrees: %s".formatted(file, problem));
    }
}
