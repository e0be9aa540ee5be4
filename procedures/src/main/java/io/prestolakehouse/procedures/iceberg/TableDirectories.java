package io.prestolakehouse.procedures.iceberg;

import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.iceberg.IcebergTable;
import io.prestolakehouse.iceberg.ddl.IcebergProperties;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;

/** Where a table's writers put files. The last two lie inside the first unless the table says otherwise. */
record TableDirectories(String root, String data, String metadata) {
    static TableDirectories of(IcebergTable table) {
        return new TableDirectories(
                table.location(),
                table.actualLocation(table.metadata()
                        .property(
                                TableProperties.WRITE_DATA_LOCATION,
                                table.metadata().location())),
                table.actualLocation(IcebergProperties.metadataDirectory(table.metadata())));
    }

    List<String> canonical(Storage storage) {
        return Stream.of(root, data, metadata).map(storage::canonical).toList();
    }
}
