package io.prestolakehouse.iceberg.load;

import io.prestolakehouse.files.CorruptDataException;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.format.read.FileFormat;
import io.prestolakehouse.spi.format.read.FileReader;
import io.prestolakehouse.spi.format.read.FooterStatistics;
import io.prestolakehouse.spi.format.read.ScalarForm;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageInput;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What is kept of a file's footer.
 *
 * @param forms by path, of the scalars that are not stored as their type says
 * @param corrected see {@link FileReader#correctedColumns}
 */
record SourceFooter(
        SourceFile file,
        FileFormat format,
        DataType.Struct schema,
        long rows,
        FooterStatistics statistics,
        Map<List<String>, ScalarForm> forms,
        Set<String> corrected) {
    private static final String PARQUET_MAGIC = "PAR1";
    private static final String ORC_MAGIC = "ORC";

    static SourceFooter read(SourceFile file, DataFiles files, QueryContext context) {
        FileFormat format = formatOf(file, context.storage());
        try (FileReader reader =
                files.open(new DataFile(file.location(), format, file.length(), OptionalLong.empty()), context)) {
            reader.unusualFeature().ifPresent(feature -> {
                throw ImportErrors.unsupported(
                        "Iceberg's readers could not read %s, since %s. Write it again without that"
                                .formatted(file.location(), feature));
            });
            if (reader.schema().fields().stream()
                    .map(Field::name)
                    .toList()
                    .containsAll(List.of("operation", "originalTransaction", "rowId", "currentTransaction"))) {
                throw SourceListing.isForeignTable(file.location(), "transactional Hive");
            }
            Map<List<String>, ScalarForm> forms = new HashMap<>();
            collectForms(reader, reader.schema(), List.of(), forms);
            return new SourceFooter(
                    file,
                    format,
                    reader.schema(),
                    reader.rowCount().orElseThrow(),
                    reader.statistics(),
                    forms,
                    reader.correctedColumns());
        } catch (RuntimeException e) {
            throw CorruptDataException.in(file.location(), e);
        }
    }

    static List<String> below(List<String> path, Field field) {
        return Stream.concat(path.stream(), Stream.of(field.name())).toList();
    }

    /** Iceberg's readers then go by ids alone, and by no name. */
    boolean hasIds() {
        return hasIds(schema);
    }

    Optional<FooterStatistics.OfScalar> statisticsOf(List<String> path) {
        return Optional.ofNullable(statistics.scalars().get(path));
    }

    private static boolean hasIds(DataType type) {
        return type.children().stream().anyMatch(field -> field.id() != Field.NO_ID || hasIds(field.type()));
    }

    private static void collectForms(
            FileReader reader, DataType type, List<String> path, Map<List<String>, ScalarForm> forms) {
        if (type instanceof DataType.Scalar && reader.formOf(path) != ScalarForm.AS_TYPED) {
            forms.put(path, reader.formOf(path));
        }
        type.children().forEach(field -> collectForms(reader, field.type(), below(path, field), forms));
    }

    /** Hive gives its files no extension. */
    private static FileFormat formatOf(SourceFile file, Storage storage) {
        String name = file.location().name();
        if (name.endsWith(".parquet") || name.endsWith(".orc")) {
            return name.endsWith(".orc") ? FileFormat.ORC : FileFormat.PARQUET;
        }
        byte[] start = new byte[(int) Math.min(file.length(), PARQUET_MAGIC.length())];
        try (StorageInput input = storage.open(file.location())) {
            input.readFully(0, start, 0, start.length);
        }
        String magic = new String(start, StandardCharsets.ISO_8859_1);
        if (!magic.equals(PARQUET_MAGIC) && !magic.startsWith(ORC_MAGIC)) {
            throw ImportErrors.invalid(
                    "%s is neither a Parquet nor an ORC file. Move it away, or start its name with an underscore"
                            .formatted(file.location()));
        }
        return magic.equals(PARQUET_MAGIC) ? FileFormat.PARQUET : FileFormat.ORC;
    }
}
