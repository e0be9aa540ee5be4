package io.prestolakehouse.benchmarks.data;

import com.google.common.collect.Streams;
import io.prestolakehouse.sandbox.tables.IcebergTable;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;

/** Tables that Iceberg's library writes with its defaults: Parquet with zstd, and one file for each part of the rows. */
public final class IcebergTables {
    /** The schema of TPC-H's tables. */
    public static final String TPCH = "iceberg";

    private IcebergTables() {}

    public static Path tpch(Warehouse warehouse, String table) {
        return write(warehouse, TPCH, Rows.tpch(table, warehouse.scale().factor()));
    }

    public static Path write(Warehouse warehouse, String schema, Rows rows) {
        return warehouse.table(schema, rows.name(), directory -> {
            IcebergTable table = create(directory, 2, rows.schema());
            for (int part = 0; part < rows.parts(); part++) {
                table.append(rows.part().apply(part));
            }
        });
    }

    public static IcebergTable create(Path directory, int version, Schema schema) {
        return IcebergTable.create(directory, version, FileFormat.PARQUET, schema, PartitionSpec.unpartitioned());
    }

    /** A new table with the data files of one that {@link #write} made. */
    public static IcebergTable sharingFiles(Path directory, int version, Path source) {
        IcebergTable table = create(directory, version, load(source).schema());
        table.commit(files(source), List.of());
        return table;
    }

    /** In the order of their parts. */
    public static List<DataFile> files(Path source) {
        Table table = load(source);
        return Streams.stream(table.snapshots())
                .flatMap(snapshot -> Streams.stream(SnapshotChanges.builderFor(table)
                        .snapshot(snapshot)
                        .build()
                        .addedDataFiles()))
                .toList();
    }

    private static Table load(Path directory) {
        return new HadoopTables(PlainFileSystem.configuration()).load(directory.toString());
    }
}
