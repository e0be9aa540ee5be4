package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import com.google.common.collect.Streams;
import io.prestolakehouse.iceberg.metadata.IcebergTypes;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.read.FooterStatistics;
import io.prestolakehouse.spi.format.read.ScalarForm;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.types.TypeUtil;

/** A file whose fields were found to agree with a table's, and its statistics in the table's terms. */
final class MatchedFile {
    private final SourceFooter footer;
    private final boolean hasIds;
    private final ColumnNames names;
    private final Agreement agreement;
    private final Set<Integer> fromDirectories;
    private final Set<Integer> stored = new HashSet<>();
    private final Map<Integer, FooterStatistics.OfScalar> statistics = new HashMap<>();

    /**
     * Fails if the file disagrees, and adds its spellings to the names.
     *
     * @param fromDirectories the ids of the columns that the file need not have
     */
    MatchedFile(
            SourceFooter footer,
            DataType.Struct table,
            ColumnNames names,
            Agreement agreement,
            Set<Integer> fromDirectories) {
        this.footer = footer;
        this.hasIds = footer.hasIds();
        this.names = names;
        this.agreement = agreement;
        this.fromDirectories = fromDirectories;
        if (agreement == Agreement.DECLARED && hasOnlyPositions()) {
            Streams.forEachPair(
                    table.fields().stream().filter(column -> !fromDirectories.contains(column.id())),
                    footer.schema().fields().stream().map(Field::name),
                    names::add);
        }
        matchStruct(footer.schema(), table, List.of());
    }

    boolean stores(int id) {
        return stored.contains(id);
    }

    /** By field id. */
    Map<Integer, FooterStatistics.OfScalar> statistics() {
        return statistics;
    }

    /** Hive before version 2 numbered the columns of ORC files. */
    private boolean hasOnlyPositions() {
        List<Field> columns = footer.schema().fields();
        return footer.format() == FileFormat.ORC
                && IntStream.range(0, columns.size())
                        .allMatch(index -> columns.get(index).name().equals("_col" + index));
    }

    private void matchStruct(DataType inFile, DataType inTable, List<String> path) {
        List<String> unknown = new ArrayList<>();
        for (Field found : inFile.children()) {
            List<String> below = SourceFooter.below(path, found);
            names.find(inTable, found.name())
                    .ifPresentOrElse(
                            wanted -> {
                                match(found, wanted, below, wanted.required());
                                recordName(wanted, found.name());
                            },
                            () -> unknown.add(String.join(".", below)));
        }
        List<Field> missing = inTable.children().stream()
                .filter(field -> !stores(field.id()) && !fromDirectories.contains(field.id()))
                .toList();
        // A renamed column shows as one of each, and Hive may have been reading it by position.
        if (!unknown.isEmpty() && (agreement != Agreement.DECLARED || !missing.isEmpty() || hasIds)) {
            throw disagrees("it has the column %s, which %s"
                    .formatted(
                            unknown.get(0), agreement == Agreement.SAME ? "the first file lacks" : "the table lacks"));
        }
        for (Field field : missing) {
            if (agreement == Agreement.SAME
                    || (field.required() && field.initialDefault().isEmpty())) {
                throw disagrees("it lacks the column " + String.join(".", SourceFooter.below(path, field)));
            }
        }
    }

    private void recordName(Field field, String name) {
        if (hasIds) {
            return;
        }
        if (names.isReused(field, name)) {
            throw ImportErrors.disagrees(
                    footer.file().location(),
                    "in files without field ids, the name %s stands for an earlier column. Import it as a table of its own, and INSERT from that"
                            .formatted(name));
        }
        names.add(field, name);
    }

    private void match(Field found, Field wanted, List<String> path, boolean required) {
        String name = String.join(".", path);
        if (!stored.add(wanted.id())) {
            throw disagrees("it has two fields for the column " + name);
        }
        if (hasIds && found.id() != wanted.id()) {
            throw ImportErrors.disagrees(
                    footer.file().location(),
                    "it records field ids, which readers go by, but %s has %s in it and id %d in the table. Write it again without ids, or import it as a table of its own and INSERT from that"
                            .formatted(name, found.id() == Field.NO_ID ? "none" : "id " + found.id(), wanted.id()));
        }
        if (required
                && !found.required()
                && footer.statisticsOf(path)
                        .filter(known -> known.nulls().orElse(1) == 0)
                        .isEmpty()) {
            throw disagrees("its column %s may hold NULL, which the table forbids".formatted(name));
        }
        DataType from = found.type();
        DataType to = wanted.type();
        ImportedSchema.checkReadable(found);
        if (from instanceof DataType.Scalar ? !fits(from, to, path) : from.getClass() != to.getClass()) {
            throw disagrees("its column %s has the type %s, and not %s".formatted(name, describe(from), describe(to)));
        }
        if (from instanceof DataType.Struct) {
            matchStruct(from, to, path);
        } else if (from instanceof DataType.Scalar) {
            checkSigned(from, path);
            footer.statisticsOf(path).ifPresent(known -> statistics.put(wanted.id(), convert(known, from, to, path)));
        } else {
            for (int index = 0; index < from.children().size(); index++) {
                Field child = from.children().get(index);
                Field target = to.children().get(index);
                boolean key = to instanceof DataType.MapOf && index == 0;
                match(child, target, SourceFooter.below(path, child), target.required() && !key);
            }
        }
    }

    private boolean fits(DataType from, DataType to, List<String> path) {
        if (!DataType.isOrdered(to)) {
            return false;
        }
        if (IcebergTypes.toIceberg(from).equals(IcebergTypes.toIceberg(to))) {
            return true;
        }
        if (agreement == Agreement.SAME) {
            return false;
        }
        if (footer.format() == FileFormat.PARQUET) {
            // INT96 says nothing of a zone, and Impala does not mark its strings.
            boolean int96 = footer.forms().get(path) == ScalarForm.WITHOUT_UNIT;
            if ((int96 && to.equals(new DataType.Temporal(DataType.Meaning.WALL_CLOCK, DataType.Unit.MICROS)))
                    || (from.equals(DataType.BINARY) && to.equals(DataType.STRING))) {
                return true;
            }
        }
        return TypeUtil.isPromotionAllowed(
                IcebergTypes.toIceberg(from), IcebergTypes.toIceberg(to).asPrimitiveType());
    }

    /** Iceberg's readers take the bits of an unsigned number for those of a signed one. */
    private void checkSigned(DataType type, List<String> path) {
        if (footer.forms().get(path) == ScalarForm.UNSIGNED
                && footer.rows() > 0
                && (!type.equals(DataType.LONG)
                        || footer.statisticsOf(path)
                                .flatMap(FooterStatistics.OfScalar::extremes)
                                .filter(range -> Value.compare(range.max(), Value.of(Integer.MAX_VALUE)) <= 0)
                                .isEmpty())) {
            throw ImportErrors.unsupported(
                    "Iceberg's readers would misread the unsigned column %s of %s. Write the file again with a signed type"
                            .formatted(String.join(".", path), footer.file().location()));
        }
    }

    private FooterStatistics.OfScalar convert(
            FooterStatistics.OfScalar known, DataType from, DataType to, List<String> path) {
        // Readers disagree on the values of a corrected column, and on the order of UUIDs.
        boolean agreed = !from.equals(DataType.UUID)
                && (!footer.corrected().contains(path.get(0)) || footer.forms().get(path) == ScalarForm.UNSIGNED);
        try {
            return new FooterStatistics.OfScalar(
                    known.bytes(),
                    known.nulls(),
                    known.extremes()
                            .filter(range -> agreed)
                            .map(range -> new FooterStatistics.Range(
                                    convert(range.min(), from, to), convert(range.max(), from, to))));
        } catch (ArithmeticException e) {
            return new FooterStatistics.OfScalar(known.bytes(), known.nulls(), Optional.empty());
        }
    }

    private static Value convert(Value value, DataType from, DataType to) {
        if (from instanceof DataType.Temporal written
                && to instanceof DataType.Temporal wanted
                && value instanceof Value.OfLong count) {
            return Value.of(Math.multiplyExact(
                    count.value(),
                    wanted.unit().perMillisecond() / written.unit().perMillisecond()));
        }
        return to instanceof DataType.Decimal ? IcebergTypes.toValue(to, IcebergTypes.fromValue(from, value)) : value;
    }

    private static String describe(DataType type) {
        return DataType.isOrdered(type) ? IcebergTypes.toIceberg(type).toString() : type.toString();
    }

    private PrestoException disagrees(String problem) {
        return ImportErrors.disagrees(footer.file().location(), problem + ". " + agreement.remedy());
    }
}
