package io.prestolakehouse.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.prestolakehouse.sandbox.tables.PlainFileSystem;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import io.prestolakehouse.testing.iceberg.write.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.view.ViewMetadataParser;

/**
 * A warehouse as the formats' own libraries read it, without the ids that differ between two runs of a statement.
 *
 * @param rows by table, each as {@code id=v}, in order
 * @param facts all else that a statement can change
 */
record Contents(Map<String, List<String>> rows, Set<String> facts) {
    /** A file that no table refers to. */
    static final String ORPHAN = "t/data/orphan.parquet";

    private static final String HUDI_KEY = "lakehouse.table.";
    private static final FileIO FILES = new HadoopFileIO(PlainFileSystem.configuration());

    static Contents of(Image image) throws Exception {
        return of(image, hudiTables(image));
    }

    static Contents of(Image image, Map<String, HudiLibrary> hudiTables) throws Exception {
        Contents contents = new Contents(new TreeMap<>(), new TreeSet<>());
        for (List<String> row : image.catalog().get(Image.TABLES)) {
            if (row.contains("VIEW")) {
                contents.note(
                        row.get(2),
                        ViewMetadataParser.read(FILES.newInputFile(row.get(3)))
                                .currentVersion()
                                .representations());
            } else {
                contents.addIceberg(row.get(2), open(row));
            }
        }
        image.catalog().get(Image.NAMESPACES).forEach(row -> contents.note(row.get(1), row.get(2)));
        for (Map.Entry<String, HudiLibrary> table : hudiTables.entrySet()) {
            contents.addHudi(table.getKey(), table.getValue());
        }
        contents.note("orphan", Files.exists(image.root().resolve(ORPHAN)));
        return contents;
    }

    static Map<String, HudiLibrary> hudiTables(Image image) {
        Map<String, HudiLibrary> tables = new TreeMap<>();
        image.catalog().get(Image.NAMESPACES).stream()
                .filter(row -> row.get(2).startsWith(HUDI_KEY))
                .forEach(row -> tables.put(
                        row.get(2).substring(HUDI_KEY.length()),
                        new HudiLibrary(Path.of(row.get(3).substring("hudi:".length())))));
        return tables;
    }

    static List<List<Object>> icebergRows(Image image, String name) {
        return image.catalog().get(Image.TABLES).stream()
                .filter(row -> row.get(2).equals(name))
                .flatMap(row -> Library.rows(IcebergGenerics.read(open(row))).stream())
                .toList();
    }

    static List<String> pairs(List<List<Object>> rows) {
        return rows.stream().map(row -> row.get(0) + "=" + row.get(1)).sorted().toList();
    }

    private static Table open(List<String> catalogRow) {
        return new BaseTable(new StaticTableOperations(catalogRow.get(3), FILES), catalogRow.get(2));
    }

    private void addIceberg(String name, Table table) throws Exception {
        rows.put(name, pairs(Library.rows(IcebergGenerics.read(table))));
        List<Snapshot> snapshots = ImmutableList.copyOf(table.snapshots());
        List<String> needed = new ArrayList<>();
        for (Snapshot snapshot : snapshots) {
            try (CloseableIterable<FileScanTask> tasks =
                    table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
                for (FileScanTask task : tasks) {
                    needed.add(task.file().location());
                    task.deletes().forEach(deletes -> needed.add(deletes.location()));
                }
            }
        }
        table.statisticsFiles().forEach(file -> needed.add(file.path()));
        assertThat(needed).as("the files of all snapshots").allMatch(file -> Files.exists(Path.of(file)));
        note(name, table.schema().asStruct());
        note(name, table.spec());
        note(name, Saboteur.plain(table.location()));
        // A new table's directory differs from run to run.
        note(name, new TreeMap<>(table.properties()).toString().replace(table.location(), "<its location>"));
        note(name, Lists.transform(snapshots, Snapshot::operation));
        table.refs()
                .forEach(
                        (ref, head) -> note(name, ref + " at " + snapshots.indexOf(table.snapshot(head.snapshotId()))));
        // A write may go without statistics. Only ANALYZE gives them to a snapshot that deletes rows.
        table.statisticsFiles().stream()
                .filter(file -> table.snapshot(file.snapshotId()).operation().equals("delete"))
                .forEach(file -> note(name, "analyzed"));
    }

    private void addHudi(String name, HudiLibrary library) throws Exception {
        HoodieTableMetaClient table = library.table();
        rows.put(name, pairs(library.rows("id", "v")));
        note(
                name,
                table.getActiveTimeline()
                        .getLastCommitMetadataWithValidSchema()
                        .get()
                        .getRight()
                        .getMetadata("schema"));
        note(name, library.commits());
        note(name, new TreeSet<>(table.getTableConfig().getMetadataPartitions()));
        note(name, "upkeep " + table.getTableConfig().getString("lakehouse.upkeep"));
        note(
                name,
                "cleans "
                        + table.getActiveTimeline()
                                .getCleanerTimeline()
                                .filterCompletedInstants()
                                .countInstants());
        addSavepoints(name, table);
    }

    /** A tag is a name in the connector's file for a commit that has a savepoint. */
    private void addSavepoints(String name, HoodieTableMetaClient table) throws IOException {
        Path file = Path.of(table.getMetaPath().toUri().getPath(), ".lakehouse", "tags.json");
        for (HoodieInstant savepoint : table.getActiveTimeline()
                .getSavePointTimeline()
                .filterCompletedInstants()
                .getInstants()) {
            note(name, "savepoint " + savepoint.requestedTime());
            if (Files.exists(file)) {
                new ObjectMapper()
                        .readTree(file.toFile())
                        .path("instants")
                        .fields()
                        .forEachRemaining(tag -> {
                            if (tag.getValue().asText().equals(savepoint.requestedTime())) {
                                note(name, tag.getKey() + " at " + savepoint.requestedTime());
                            }
                        });
            }
        }
    }

    private void note(String subject, Object fact) {
        facts.add(subject + ": " + fact);
    }
}
