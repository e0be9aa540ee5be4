package io.prestolakehouse.testing.model;

import static java.util.stream.Collectors.joining;

import io.prestolakehouse.sandbox.client.Sql;
import io.prestolakehouse.testing.model.Model.Version;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An Iceberg table of any format version, file format, write mode and partitioning. */
final class IcebergDriver implements Driver {
    private final Subject table;
    private final Model model;
    private final Dice design;
    private final IcebergCommits library;

    private final AddedFiles added;
    private final int firstVersion;
    private final String firstFileFormat;
    private List<ModelColumn> partitionedBy = List.of();
    private List<ModelColumn> sortedBy = List.of();

    IcebergDriver(Subject table, Dice design) {
        this.table = table;
        this.model = table.model;
        this.design = design;
        this.added = new AddedFiles(table);
        this.library = new IcebergCommits(table, added);
        this.firstVersion = design.percent(8) ? 1 : design.between(2, 3);
        this.firstFileFormat = fileFormat(design);
    }

    @Override
    public Format format() {
        return Format.ICEBERG;
    }

    @Override
    public String kind() {
        return "Iceberg v" + firstVersion + " " + firstFileFormat;
    }

    @Override
    public void create() {
        List<String> properties = new ArrayList<>(List.of(
                "\"format-version\" = '%d'".formatted(firstVersion),
                "\"write.format.default\" = '%s'".formatted(firstFileFormat)));
        if (firstVersion > 1) {
            properties.add(modes(design));
        }
        if (design.percent(55)) {
            properties.add(partitioning(design.named("partitioning"), design.between(1, 2)));
        }
        if (design.percent(20)) {
            properties.add(sorting(design.named("sorting")));
        }
        table.create(String.join(", ", properties));
        library.tuneFiles(design.named("files"));
    }

    @Override
    public boolean take(Step step) throws IOException {
        Dice dice = step.dice("step");
        switch (step.action()) {
            case REPARTITION -> set(step, partitioning(dice, dice.percent(15) ? 0 : dice.between(1, 2)));
            case SET_PROPERTIES -> set(step, property(dice));
            case REWRITE_MANIFESTS -> table.upkeep("rewrite_manifests", step);
            case CHERRYPICK -> {
                return new CherrypickStep(table, model, this).take(step);
            }
            case ADD_FILES -> {
                return added.add(step, partitionColumns());
            }
            default -> {
                return library.take(step);
            }
        }
        return true;
    }

    @Override
    public List<String> history() {
        return library.history();
    }

    @Override
    public String lastOperation() {
        return library.load().currentSnapshot().operation();
    }

    @Override
    public List<ModelColumn> partitionColumns() {
        return model.columns(column -> column.isAmong(partitionedBy));
    }

    @Override
    public Function<Row, List<?>> partitioner() {
        return new IcebergLayout(library.load()).partitioner(model.columns());
    }

    @Override
    public boolean canReplace(boolean wholeTable) {
        return wholeTable || new IcebergLayout(library.load()).filesLieInOnePartition();
    }

    /** Otherwise the statistics of files decide, which the model does not know. */
    @Override
    public boolean prepareToReplace(Step step, Optional<Predicate<Row>> replaced, Runnable statement) {
        if (library.hasFileWithBothKinds(replaced.orElseThrow())) {
            table.refuses("is of an earlier partitioning", statement);
        }
        table.upkeep("rewrite_data_files", step, "options => MAP(ARRAY['rewrite-all'], ARRAY['true'])");
        version().ifPresent(id -> model.committed(step, id));
        return true;
    }

    @Override
    public boolean alter(Step step, Alteration alteration, ModelColumn column, Runnable statement) {
        if (alteration != Alteration.DROP) {
            return table.attempt(Optional.empty(), statement);
        }
        if (column.isAmong(partitionedBy)) {
            table.refuses("is partitioned by it", statement);
            set(step, partitioning(step.dice("partitioning"), 0));
        }
        if (column.isAmong(sortedBy)) {
            table.refuses("is sorted by it", statement);
            set(step, "sorted_by = ARRAY[]");
            sortedBy = List.of();
        }
        IcebergLayout layout = new IcebergLayout(library.load());
        boolean former = layout.wasPartitionedBy(column);
        boolean done = table.attempt(
                layout.hasDeletesPartitionedBy(column) ? Optional.of("cannot be dropped yet") : Optional.empty(),
                statement);
        if (done && former) {
            table.counts.add("columns: ICEBERG DROP of a former partition column");
        }
        return done;
    }

    @Override
    public boolean rollBack(Step step, Version version) {
        boolean ancestor = model.lineage().stream().anyMatch(other -> other.id().equals(version.id()));
        table.call(ancestor ? "rollback_to_snapshot" : "set_current_snapshot", step, "snapshot_id => " + version.id());
        model.goTo(version);
        return true;
    }

    @Override
    public boolean prepareToErase(Step step, Runnable statement) {
        added.prepareToErase(step, statement);
        return true;
    }

    @Override
    public void insertIntoModel(List<Row> rows) {
        model.append(rows);
    }

    @Override
    public boolean allows(List<Row> rows) {
        return true;
    }

    @Override
    public Set<ColumnType> types() {
        return ColumnType.OF_ICEBERG;
    }

    @Override
    public boolean checkWithLibrary() {
        added.checkKept();
        return library.check();
    }

    private void set(Step step, String properties) {
        table.run("ALTER TABLE {t} SET PROPERTIES (" + properties + ")", step);
    }

    private String property(Dice dice) {
        int version = library.formatVersion();
        int choice = dice.below(5);
        if (choice < 2 && version < 3) {
            return "\"format-version\" = '%d'".formatted(version + 1);
        }
        if (choice == 2 && version > 1) {
            return modes(dice);
        }
        return choice == 3 ? sorting(dice) : "\"write.format.default\" = '%s'".formatted(fileFormat(dice));
    }

    private static String fileFormat(Dice dice) {
        return dice.either("PARQUET", "PARQUET", "ORC", "AVRO");
    }

    private static String modes(Dice dice) {
        return Stream.of("delete", "update", "merge")
                .map(statement -> "\"write.%s.mode\" = '%s'"
                        .formatted(statement, dice.percent(70) ? "merge-on-read" : "copy-on-write"))
                .collect(joining(", "));
    }

    private String sorting(Dice dice) {
        sortedBy = scalars(dice, 1);
        return "sorted_by = ARRAY['%s%s']"
                .formatted(sortedBy.get(0).name(), dice.either("", " DESC", " ASC NULLS LAST"));
    }

    private String partitioning(Dice dice, int fields) {
        partitionedBy = scalars(dice, fields);
        return partitionedBy.stream()
                .map(column ->
                        Sql.literal(dice.either(transforms(column.type())).replace("#", column.name())))
                .collect(joining(", ", "partitioning = ARRAY[", "]"));
    }

    private List<ModelColumn> scalars(Dice dice, int count) {
        return dice.some(
                model.columns(column ->
                        column.id() >= ModelColumn.KEY && column.type().isScalar()),
                count);
    }

    private static String[] transforms(ColumnType type) {
        String choices = switch (type) {
            case NUMBER_KEY, ORDERING -> "bucket(#, 3);truncate(#, 10)";
            case TEXT_KEY -> "bucket(#, 3);truncate(#, 1)";
            case INTEGER, BIGINT, DECIMAL, LONG_DECIMAL -> "#;#;bucket(#, 3);truncate(#, 10)";
            case VARCHAR, VARBINARY -> "#;#;bucket(#, 3);truncate(#, 1)";
            case DATE -> "#;bucket(#, 3);year(#);month(#);day(#)";
            case TIMESTAMP, INSTANT -> "#;bucket(#, 3);year(#);month(#);day(#);hour(#)";
            case TIME, UUID -> "#;bucket(#, 3)";
            default -> "#";
        };
        return choices.split(";", -1);
    }
}
